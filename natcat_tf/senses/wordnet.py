"""WordNet 3.0, through NLTK."""

import functools
from typing import Any

from natcat_tf.extras import require
from natcat_tf.senses.data_folder import local_copy

INSTALL = "Install it with: python -m nltk.downloader wordnet"


@functools.cache
def load_wordnet() -> Any:
    """NLTK's reader, from `NATCAT_DATA/nltk_data` or else from wherever NLTK keeps its data."""
    nltk = require("nltk", "senses")
    if (own := local_copy("nltk_data")) and str(own) not in nltk.data.path:
        nltk.data.path.insert(0, str(own))
    try:
        nltk.corpus.wordnet.ensure_loaded()
    except LookupError as error:
        raise FileNotFoundError(f"This needs WordNet. {INSTALL}") from error
    # Inventories name senses by their offsets, which mean other senses in other versions.
    if (version := nltk.corpus.wordnet.get_version()) != "3.0":
        raise ValueError(f"Expected WordNet 3.0. Received version {version}. {INSTALL}")
    return nltk.corpus.wordnet
