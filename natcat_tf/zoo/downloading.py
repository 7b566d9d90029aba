"""One file from a URL."""

import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from tqdm.auto import tqdm

from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.limits import check_size

LOOPBACK = ("localhost", "127.0.0.1", "::1")
TIMEOUT_SECONDS = 60


def download(url: str, path: Path) -> None:
    """Writes the content of `url` to `path`. A `#sha256=<hex>` at its end is checked."""
    import requests

    shown, fragment = without_secrets(url), urlsplit(url).fragment.lower()
    if fragment and not re.fullmatch("sha256=[0-9a-f]{64}", fragment):
        raise ValueError(f"Expected #sha256= and 64 hex digits after {shown}. Received: {fragment}")
    expected = fragment.removeprefix("sha256=")

    def check_redirect(response: requests.Response, **_: object) -> None:
        if response.is_redirect:
            check_trusted(urljoin(response.url, response.headers["location"]), expected)

    check_trusted(url, expected)
    try:
        with requests.get(
            url, stream=True, timeout=TIMEOUT_SECONDS, hooks={"response": check_redirect}
        ) as response:
            if not response.ok:
                raise OSError(
                    f"Expected a model at {shown}. Received status {response.status_code}."
                )
            total = int(response.headers.get("content-length", 0))
            check_size(shown, total)
            bar = tqdm(total=total, desc=shown, unit="B", unit_scale=True, delay=1, disable=None)
            with bar, path.open("wb") as file:
                for chunk in response.iter_content(2**20):
                    check_size(shown, file.tell() + len(chunk))
                    bar.update(file.write(chunk))
    except requests.RequestException as error:
        raise ConnectionError(
            f"Could not download {shown}; nothing was kept. Received: {type(error).__name__}"
        ) from None  # Its message would put the URL's secrets in the traceback.
    if expected and (found := sha256(path)) != expected:
        raise ValueError(f"Expected {shown} to have sha256 {expected}. Received {found}.")


def check_trusted(url: str, checksum: str) -> None:
    """Plain HTTP would let anyone on the way swap the model, manifest and all."""
    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in LOOPBACK and not checksum:
        raise ValueError(
            "Expected https://, or a URL that ends in #sha256=<the archive's checksum>. "
            f"Received: {without_secrets(url)}"
        )


def without_secrets(url: str) -> str:
    """For messages: a password or a signed query must not reach a log."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
