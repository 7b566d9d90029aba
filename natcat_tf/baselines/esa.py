"""Explicit semantic analysis (Gabrilovich and Markovitch, 2007), as in NatCat's §4.1."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import scipy.sparse
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from tqdm.auto import tqdm

from natcat_tf.classifiers import inputs
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS, plain_label

CELLS_AT_ONCE = 20_000_000  # Texts × articles. Nearly every article shares a word with a text.
CONCEPTS = 500  # With all of them, a common word such as "world" is near every text.
EPSILON = 1e-12


class ESA:
    """A text's concept vector is its TF-IDF similarity to each of its nearest articles.

    Example:
        esa = ESA.from_dataset("natcat_dumps/wiki")
        esa.score(["Oil tops $50 a barrel"], ["sports", "business"])
    """

    def __init__(self, articles: Iterable[str]) -> None:
        self._words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        hashes: dict[bytes, None] = {}

        def distinct() -> Iterator[str]:
            for article in tqdm(articles, desc="ESA", unit=" articles", delay=3, leave=False):
                if (key := hashlib.sha256(article.encode(errors="replace")).digest()) not in hashes:
                    hashes[key] = None
                    yield article

        self._index = self._words.fit_transform(distinct()).T.tocsr()  # [words, articles]
        self.articles = len(hashes)
        self.fingerprint = f"esa-2 {hashlib.sha256(b''.join(hashes)).hexdigest()}"

    @classmethod
    def from_dataset(cls, name: str) -> ESA:
        """With every article of a `natcat` or `natcat_dumps` dataset."""
        import tfds_builders

        return cls(row["text"] for row in tfds_builders.read(name, "train"))

    def score(
        self, texts: inputs.Text | Iterable[inputs.Text], labels: inputs.Labels
    ) -> np.ndarray:
        """Logits [texts, labels], whose sigmoid is the cosine. It is not calibrated."""
        return logit(np.clip(self.cosines(texts, labels), EPSILON, 1 - EPSILON))

    def cosines(
        self, texts: inputs.Text | Iterable[inputs.Text], labels: inputs.Labels
    ) -> np.ndarray:
        """0 for a text or label with no word that the articles have."""
        wordings = [plain_label(words) for words in inputs.describe_labels(labels).values()]
        label_concepts = self._concepts(wordings).T.tocsr()
        cut = [text[:MAX_TEXT_CHARACTERS] for text in inputs.iterate_texts(texts)]
        cosines, step = np.zeros((len(cut), len(wordings))), CELLS_AT_ONCE // self.articles + 1
        for rows in (slice(start, start + step) for start in range(0, len(cut), step)):
            cosines[rows] = (self._concepts(cut[rows]) @ label_concepts).toarray()
        return cosines

    def _concepts(self, texts: Sequence[str]) -> scipy.sparse.csr_matrix:
        concepts = self._words.transform(texts) @ self._index
        for row in np.split(concepts.data, concepts.indptr[1:-1]):
            if len(row) > CONCEPTS:
                row[row < np.partition(row, -CONCEPTS)[-CONCEPTS]] = 0
        concepts.eliminate_zeros()
        return normalize(concepts)
