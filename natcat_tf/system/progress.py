"""Progress bars."""

from tqdm.auto import tqdm


def progress_bar(unit: str, total: int | None) -> tqdm:
    """Appears only on a terminal or in a notebook, and only once the work has taken a while."""
    return tqdm(total=total, unit=f" {unit}", delay=3, leave=False, disable=None)
