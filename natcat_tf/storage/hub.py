"""Files from the Hugging Face Hub, through its own client and cache."""

import logging
import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from natcat_tf.storage.limits import check_size

BUSY = (429, 500, 502, 503, 504)
WAIT_SECONDS = (1, 2, 4, 8, 15, 30, 60, 60, 60, 60)  # Five minutes, the span of its rate limits.
MAX_WAIT_SECONDS = 300
MAX_TIMEOUT_SECONDS = 86_400


def download(
    repository: str, names: Collection[str], revision: str | None, *, refresh: bool = False
) -> Path:
    """The folder of one commit, with `names` in it. What is cached costs no request.

    Args:
        refresh: ask the Hub which commit a branch or tag stands for now.
    """
    import huggingface_hub as hub  # Slow to import, and many loads do without it.
    from huggingface_hub.utils import validate_repo_id

    validate_repo_id(repository)
    size = 0
    for name in names:
        path = None if refresh else hub.try_to_load_from_cache(repository, name, revision=revision)
        if not isinstance(path, str):
            source = f"{repository}@{revision or 'main'}"
            # Unlike the download, this fails at once with no network, and never uses a stale file.
            url = hub.hf_hub_url(repository, name, revision=revision)
            look_up = partial(hub.get_hf_file_metadata, url, timeout=_limit_timeout(hub.constants))
            size += _ask(source, name, look_up).size or 0
            check_size(source, size, len(names))
            fetch = partial(hub.hf_hub_download, repository, name, revision=revision)
            path = _ask(source, name, fetch)
        folder = Path(path).parents[name.count("/")]
        revision = folder.name  # So that all the files come from one commit.
    return folder


def _limit_timeout(constants: Any) -> int:
    """Users of mirrors set HF_HUB_ETAG_TIMEOUT to decades, which the client's sockets refuse."""
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
    return constants.HF_HUB_ETAG_TIMEOUT


def _ask(source: str, name: str, request: Callable[[], Any]) -> Any:
    """Outlasts a busy Hub, which the client does for only some of its requests."""
    waits = iter(WAIT_SECONDS)
    while True:
        try:
            return request()
        except Exception as error:  # The client lets its HTTP library's own errors through.
            responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
            response = next((each for each in responses if each is not None), None)
            status = None if response is None else response.status_code
            if response is None or status not in BUSY or (wait := next(waits, None)) is None:
                raise _explained(error, status, source, name) from error
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                wait = min(max(wait, int(asked)), MAX_WAIT_SECONDS)
        logging.getLogger(__name__).warning(
            "The Hugging Face Hub is busy (status %s); asking again in %s s.", status, wait
        )
        time.sleep(wait)


def _explained(error: Exception, status: int | None, source: str, name: str) -> OSError:
    if status in (401, 403, 404):
        return FileNotFoundError(
            f"Expected the Hugging Face Hub to have {name} in {source}; a private repository "
            f"needs HF_TOKEN. Received status {status}."
        )
    return ConnectionError(
        f"Could not download {name} of {source} from the Hugging Face Hub. It is needed once; "
        f"after that the model works offline. Received: {error.__cause__ or error}"
    )
