"""WordNet 3.0, through NLTK."""

import functools
import logging
import re
import threading
import warnings
from typing import Any

from natcat_tf.senses.data_folder import local_copy
from natcat_tf.system.extras import require

type Synset = Any  # NLTK's, which is not imported until it is needed.

INSTALL = "Install it with: python -m nltk.downloader wordnet"
_READING = threading.RLock()  # NLTK's reader seeks in files that all threads share.


@functools.cache
def load_wordnet() -> Any:
    """NLTK's reader, from `NATCAT_DATA/nltk_data` or else from wherever NLTK keeps its data."""
    nltk = require("nltk", "senses")
    with _READING:
        if (own := local_copy("nltk_data")) and str(own) not in nltk.data.path:
            nltk.data.path.insert(0, str(own))
        try:
            version = nltk.corpus.wordnet.get_version()
        except LookupError as error:
            raise FileNotFoundError(f"This needs WordNet. {INSTALL}") from error
    # Inventories name senses by their offsets, which mean other senses in other versions.
    if version != "3.0":
        raise ValueError(f"Expected WordNet 3.0. Received version {version}. {INSTALL}")
    return nltk.corpus.wordnet


def install_wordnet() -> Any:
    """`load_wordnet`, after downloading it (11 MB) to NLTK's own folder if it is missing."""
    try:
        return load_wordnet()
    except FileNotFoundError:
        logging.getLogger(__name__).warning("Downloading WordNet.")
        require("nltk", "senses").download("wordnet", quiet=True)
    return load_wordnet()  # If the download failed, this says what to do.


@functools.lru_cache(maxsize=2**17)
def synsets_of(lemma: str, pos: str) -> tuple[Synset, ...]:
    """The senses of exactly this lemma, commonest first: "species" does not get "specie"'s."""
    with _READING:
        return tuple(dict.fromkeys(each.synset() for each in load_wordnet().lemmas(lemma, pos)))


def find_synset(name: str) -> Synset | None:
    """The synset written as `court.n.04`, or by its offset as `03120491-n` or `wn:03120491n`."""
    wordnet = load_wordnet()
    from nltk.corpus.reader.wordnet import WordNetError

    with _READING, warnings.catch_warnings(action="ignore"):  # NLTK warns of a wrong offset.
        try:
            if by_offset := re.fullmatch(r"(?:wn:)?(\d{8})-?([nvasr])", name):
                return wordnet.synset_from_pos_and_offset(by_offset[2], int(by_offset[1]))
            # NLTK would take sense 00 for the last one.
            return wordnet.synset(name) if re.fullmatch(r".+\.[nvasr]\.0*[1-9]\d*", name) else None
        except WordNetError:
            return None
