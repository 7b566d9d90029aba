"""Files from the Hugging Face Hub, through its own client and cache."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from natcat_tf.storage.limits import check_size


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
            with _explained(source, name):
                url = hub.hf_hub_url(repository, name, revision=revision)
                size += hub.get_hf_file_metadata(url).size or 0
            check_size(source, size, len(names))
            with _explained(source, name):
                path = hub.hf_hub_download(repository, name, revision=revision)
        folder = Path(path).parents[name.count("/")]
        revision = folder.name  # So that all the files come from one commit.
    return folder


@contextlib.contextmanager
def _explained(source: str, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client lets its HTTP library's own errors through.
        responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
        status = next((r.status_code for r in responses if r is not None), None)
        if status in (401, 403, 404):
            raise FileNotFoundError(
                f"Expected the Hugging Face Hub to have {name} in {source}; a private repository "
                f"needs HF_TOKEN. Received status {status}."
            ) from error
        raise ConnectionError(
            f"Could not download {name} of {source} from the Hugging Face Hub. It is needed once; "
            f"after that the model works offline. Received: {error.__cause__ or error}"
        ) from error
