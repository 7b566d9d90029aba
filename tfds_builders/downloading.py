"""Fetching a file. TFDS's downloader sends no User-Agent of ours, and offline tries for minutes."""

import hashlib
import posixpath
import uuid

import requests
import tensorflow_datasets as tfds
from etils import epath
from requests.adapters import HTTPAdapter, Retry
from tqdm import tqdm

# Wikimedia refuses a library's default.
USER_AGENT = (
    f"natcat-tf (builds text classification datasets) {requests.utils.default_user_agent()}"
)
SECONDS_TO_CONNECT, SECONDS_OF_SILENCE = 3, 60
# A busy server is waited for. One that cannot be reached is not.
_RETRY = Retry(
    6, connect=0, other=0, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504)
)


def download(url: str, folder: epath.Path, config: tfds.download.DownloadConfig) -> epath.Path:
    """The file's place under `folder`, where it is kept for the next build."""
    path = folder / hashlib.sha256(url.encode()).hexdigest()[:16] / posixpath.basename(url)
    if path.exists() and not config.download_mode.force_download:
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        _fetch(url, unfinished, config.verify_ssl)
        unfinished.replace(path)
    except requests.RequestException as error:
        raise ConnectionError(f"Could not download {url}: {error}") from error
    finally:
        unfinished.unlink(missing_ok=True)
    return path


def _fetch(url: str, path: epath.Path, verify_ssl: bool) -> None:
    with requests.Session() as session:
        session.headers["User-Agent"] = USER_AGENT
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        timeout = SECONDS_TO_CONNECT, SECONDS_OF_SILENCE
        response = session.get(url, stream=True, timeout=timeout, verify=verify_ssl)
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        with (
            path.open("wb") as file,
            tqdm.wrapattr(file, "write", size, desc=posixpath.basename(url), delay=1) as counted,
        ):
            for block in response.iter_content(1 << 20):
                counted.write(block)
