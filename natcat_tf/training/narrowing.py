"""A binary scorer pays for each label with each text, so a text keeps a few of its batch's."""

import numpy as np

from natcat_tf.training.batch import IGNORED, UNTAUGHT

KNOWN_SHARE = 2 / 3  # With a teacher, the other places go to labels that it finds likely.
NOISE = 2.0  # In logits, so that those are not the same ones each time.


def narrow(
    targets: np.ndarray, taught: np.ndarray, width: int, keep_last: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's columns, with their targets and the teacher's logits. An unused place is -1.

    `keep_last` is for a catch-all, which would otherwise be seen only where it fits.
    """
    known, has_teacher = targets != IGNORED, taught > UNTAUGHT
    order = rng.random(targets.shape) + 2 * (targets > 0) + 4 * known
    order[:, -1] += keep_last
    ranks = np.argsort(np.argsort(-order, axis=1), axis=1)
    drawn = known & (ranks < (KNOWN_SHARE * width if has_teacher.any() else width))
    likely = np.where(has_teacher, taught + NOISE * rng.gumbel(size=taught.shape), -np.inf)
    priority = np.where(drawn, np.inf, likely)
    columns = np.argsort(-priority, axis=1, kind="stable")[:, :width]

    def take(array: np.ndarray) -> np.ndarray:
        return np.take_along_axis(array, columns, axis=1)

    # What the teacher finds likely often does fit, though the data does not say so.
    kept = np.where(take(drawn), take(targets), IGNORED).astype(np.float32)
    return np.where(take(priority) > -np.inf, columns, -1), kept, take(taught)
