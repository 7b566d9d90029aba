"""How much a model from elsewhere may put on the disk."""

MAX_BYTES = 8 * 2**30  # Sixteen times RoBERTa-base.
MAX_FILES = 1_000


def check_size(source: object, size: int, files: int = 1) -> None:
    if not 0 <= size <= MAX_BYTES or files > MAX_FILES:
        raise ValueError(
            f"Expected a model of at most {MAX_BYTES:,} bytes in {MAX_FILES:,} files. "
            f"Received at least {size:,} bytes in {files:,} from {source}."
        )
