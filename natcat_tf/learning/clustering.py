"""Groups text vectors.

Each text is first blended with its nearest neighbours. That keeps what neighbours share, and
drops much of what is particular to one text.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from natcat_tf.system.progress import progress_bar

DIMENSIONS = 100
NEIGHBOURS = 10
BLENDING_ROUNDS, NEIGHBOURS_PART = 5, 0.7
STARTS = 10
COUNTS_TRIED = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 34, 40)
TEXTS_A_GROUP = 8  # At least, on average, where the number of groups is open.
TEXTS_JUDGED = 2_000


def find_groups(vectors: np.ndarray, count: int | None) -> np.ndarray:
    """Each vector's group. `vectors` are distinct, and in random order."""
    tried = [count] if count else [k for k in COUNTS_TRIED if k * TEXTS_A_GROUP <= len(vectors)]
    if tried in ([], [1]):
        return np.zeros(len(vectors), int)
    points = _blended(vectors, min(NEIGHBOURS, len(vectors) // (2 * tried[-1])))
    best = count or _clearest(points[:TEXTS_JUDGED], tried)
    return KMeans(best, n_init=STARTS, random_state=0).fit_predict(points)


def _blended(vectors: np.ndarray, neighbours: int) -> np.ndarray:
    start = points = PCA(min(DIMENSIONS, *vectors.shape), random_state=0).fit_transform(vectors)
    if neighbours > 1:
        graph = kneighbors_graph(vectors, neighbours, include_self=True)
        graph = normalize(graph + graph.T, "l1")
        for _ in range(BLENDING_ROUNDS):
            points = (1 - NEIGHBOURS_PART) * start + NEIGHBOURS_PART * (graph @ points)
    return normalize(points).astype(np.float32)


def _clearest(points: np.ndarray, counts: list[int]) -> int:
    clarity = {}
    with progress_bar("groupings", len(counts)) as bar:
        for count in counts:
            groups = KMeans(count, n_init=3, random_state=0).fit_predict(points)
            clarity[count] = silhouette_score(points, groups)
            bar.update()
    return max(clarity, key=clarity.__getitem__)
