"""CSI, the coarse sense inventory of Lacerra et al. (2020). Its licence keeps it out of here."""

import functools
import hashlib
import io
import logging
import zipfile
from pathlib import Path

from natcat_tf.senses.data_folder import local_copy
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.extras import require

URL = "https://github.com/SapienzaNLP/csi/raw/master/docs/_download/csi_data.zip"
SHA256 = "579d5a07aeb9e41c341382a347021ada6b6abcd00472e9331a56799734d50ec7"
LOCAL_NAME = "wsd/csi_data.zip"
MARK = "Non-commercial use only: it uses CSI (Lacerra et al., 2020; CC BY-NC-SA 4.0)"
NOTICE = (
    "CSI (Lacerra et al., 2020) is licensed CC BY-NC-SA 4.0, for non-commercial use only. "
    "The lexnames inventory has no such limit."
)


@functools.cache
def read_csi() -> dict[str, tuple[str, ...]]:
    """Each synset's domains, by an id such as `wn:03120491n`."""
    logging.getLogger(__name__).warning(NOTICE)
    path = local_copy(LOCAL_NAME) or _download()
    packed = path.read_bytes()
    if (found := hashlib.sha256(packed).hexdigest()) != SHA256:
        raise ValueError(
            f"Expected {path} to be the file at {URL}, with sha256 {SHA256}. Received {found}."
        )
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        lines = archive.read("csi_data/wn_synset2csi.txt").decode().splitlines()
    return {synset: tuple(domains) for synset, *domains in map(str.split, lines)}


def _download() -> Path:
    pooch = require("pooch", "senses")
    folder = cache_dir("senses")
    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", Path(LOCAL_NAME).name, folder))
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not download CSI. Get {URL} yourself, put it at <folder>/{LOCAL_NAME} and set "
            f"NATCAT_DATA to <folder>. Received: {error}"
        ) from error
