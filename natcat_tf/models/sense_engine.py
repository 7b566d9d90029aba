"""Runs the sense-fusion network on strings: finds their senses, and looks up the glosses."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.models.batching import run_rows
from natcat_tf.models.engine import Engine, FeatureGraph, Features, GraphFeatures
from natcat_tf.models.network import Runtime
from natcat_tf.models.softmax_head import SoftmaxHead
from natcat_tf.senses import Disambiguation, Sense, csi
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.senses.gloss_vectors import GlossVectors
from natcat_tf.system.lazy import tf
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.passages import count_within
from natcat_tf.text.tokenizer import PAD, pad
from natcat_tf.text.windows import WINDOW_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS, plain_text

TEXTS_PER_CALL = 128  # A few seconds of work, so that progress moves and Ctrl-C is heard.
WORDNET_LICENCE, NON_COMMERCIAL = "WORDNET_LICENSE.txt", "NON_COMMERCIAL.txt"


class Attended(NamedTuple):
    sense: Sense
    weight: float  # The mean over the heads. A text's weights sum to one.


class Inputs(NamedTuple):
    """Texts as the network takes them."""

    ids: np.ndarray  # [texts, tokens], padded
    junk: np.ndarray
    truncated: np.ndarray
    senses: np.ndarray  # [texts, senses], padded row numbers of `glosses`
    glosses: np.ndarray


class SenseEngine(Engine):
    """It remembers glosses, of which there are only so many, and no text."""

    head_type = SoftmaxHead
    english_only = True  # As WordNet is.
    width: int

    def __init__(
        self,
        runtime: Runtime,
        finder: SenseFinder,
        vectors: GlossVectors,
        *,
        non_commercial: bool = False,
    ) -> None:
        self.runtime, self.finder, self.vectors = runtime, finder, vectors
        self.width, self.text_tokens = vectors.hidden, runtime.traits["text_tokens"]
        self.non_commercial, self.junk = non_commercial, JunkFinder(runtime.tokenizer)

    @property
    def network(self) -> Any:
        """Asking for it may start TensorFlow."""
        return self.runtime.network

    def features(self, texts: Sequence[str], bar: tqdm | None = None) -> Features:
        return self.run(self.inputs(texts), bar)[0]

    def explain(
        self, texts: Sequence[str], bar: tqdm | None = None
    ) -> tuple[Features, list[dict[str, Any]]]:
        found = [self.find(text) for text in texts]
        glosses = [[sense.gloss for sense in each.senses] for each in found]
        features, attention = self.run(self.inputs(texts, glosses), bar)
        reasons = []
        for each, weights in zip(found, attention.tolist(), strict=True):
            senses = sorted(
                map(Attended, each.senses, weights, strict=False), key=lambda a: -a.weight
            )
            reasons.append({"domain": each.domain, "senses": tuple(senses)})
        return features, reasons

    def outputs(self, texts: Sequence[str]) -> dict[str, list[str]]:
        if not self.finder.lexicon:
            return {}
        return {"domain": [self.find(text).domain or "" for text in texts]}

    def count_read(self, passages: Sequence[str]) -> int:
        return count_within(self.runtime.tokenizer, passages, self.text_tokens)

    def find(self, text: str) -> Disambiguation:
        return self.finder(text[:MAX_TEXT_CHARACTERS])

    def inputs(
        self, texts: Sequence[str], glosses: Sequence[Sequence[str]] | None = None
    ) -> Inputs:
        """`glosses` are each text's, where they have been found already."""
        limit, ids, junk, truncated, found = self.text_tokens, [], [], [], []
        starts = range(0, len(texts), TEXTS_PER_CALL)
        for start in tqdm(starts, "Reading texts", leave=False, delay=3, disable=None):
            chunk = texts[start : start + TEXTS_PER_CALL]
            plain = [plain_text(text[:MAX_TEXT_CHARACTERS]) for text in chunk]
            junk += [self.junk(text) for text in plain]
            for text, row in zip(chunk, self.runtime.tokenizer(plain), strict=True):
                ids.append(row[:limit])
                truncated.append(len(row) > limit or len(text) > MAX_TEXT_CHARACTERS)
                if glosses is None:
                    found.append([sense.gloss for sense in self.find(text).senses])
        places: dict[str, int] = {}
        senses = [[places.setdefault(g, len(places)) for g in own] for own in glosses or found]
        table = pad(senses, self.finder.limit), self.vectors(list(places))
        return Inputs(pad(ids, 1), np.array(junk, bool), np.array(truncated), *table)

    def run(self, inputs: Inputs, bar: tqdm | None = None) -> tuple[Features, np.ndarray]:
        """The texts' features, and the attention [texts, senses] that each sense got."""
        lengths = (inputs.ids != PAD).sum(axis=1)
        both = np.zeros((len(lengths), self.width + inputs.senses.shape[1]), np.float32)
        order = np.argsort(-lengths, kind="stable")
        fuses = self.runtime.traits["fuses"]
        outputs = both.shape[1] if fuses else self.width
        for start in range(0, len(order), TEXTS_PER_CALL):
            rows = order[start : start + TEXTS_PER_CALL]
            with_glosses = functools.partial(_with_glosses, inputs.senses[rows], inputs.glosses)
            both[rows, :outputs] = run_rows(
                self.runtime,
                with_glosses if fuses else _alone,
                [inputs.ids[row, : lengths[row]].tolist() for row in rows],
                outputs=outputs,
                cost=_cost,
            )
            if bar is not None:
                bar.update(len(rows))
        features = Features(both[:, : self.width], (lengths == 0) | inputs.junk, inputs.truncated)
        return features, both[:, self.width :]

    def graph_features(self) -> FeatureGraph:
        """It holds the nouns, their domains and every gloss's vector, so it encodes them all."""
        from natcat_tf.models.graph_senses import GraphSenses
        from natcat_tf.text.graph_tokenizer import graph_tokenizer, read_texts
        from natcat_tf.text.graph_windows import mean_over_windows
        from natcat_tf.text.graph_wording import first_characters

        finder, network = self.finder, self.network
        if finder.uses_spacy:
            raise ValueError(
                'Expected a model trained with nouns = "lookup", since a graph cannot call spaCy. '
                'Received one with nouns = "spacy".'
            )
        parts, notices = tf.Module(), {}
        parts.tokenizer, parts.senses = graph_tokenizer(network.tokenizer), None
        if finder.lexicon:
            parts.senses = GraphSenses(finder.lexicon, finder.rule, finder.limit)
            notices[WORDNET_LICENCE] = finder.lexicon.licence
        if self.non_commercial:
            notices[NON_COMMERCIAL] = f"{csi.MARK}.\n"
        table = self.vectors(parts.senses.glosses if parts.senses else [])
        glosses = tf.Variable(table, trainable=False)

        def read(texts: Tensor) -> GraphFeatures:
            ids, blank, truncated = read_texts(parts.tokenizer, self.junk, texts)
            truncated |= ids.row_lengths() > self.text_tokens
            ids, senses, outputs = ids[:, : self.text_tokens], tf.fill((tf.size(texts), 1), PAD), {}
            if parts.senses:
                kept, _ = first_characters(texts, MAX_TEXT_CHARACTERS)
                outputs["domain"], senses = parts.senses(kept)

            def vectors(_: Tensor, rows: Tensor) -> Tensor:
                own = tf.gather(senses, rows)
                read = tf.cast(tf.gather(glosses, tf.maximum(own, 0)), tf.float32)
                return network(tf.gather(ids, rows).to_tensor(PAD), read, own != PAD)[0]

            # It was trained on whole texts, so a text's first window only chooses its batch.
            values = mean_over_windows(
                vectors, ids[:, :WINDOW_TOKENS], outputs=self.width, cost=_cost
            )
            return GraphFeatures(values, blank, truncated, outputs)

        return FeatureGraph(read, [parts], notices)


def _cost(tokens: Tensor) -> Tensor:
    return tokens + 2


def _alone(ids: np.ndarray, _: np.ndarray) -> list[np.ndarray]:
    return [ids]


def _with_glosses(
    senses: np.ndarray, glosses: np.ndarray, ids: np.ndarray, rows: np.ndarray
) -> list[np.ndarray]:
    return [ids, glosses[senses[rows]].astype(np.float32), senses[rows] != PAD]


def gloss_encoder(open_reader: Callable[[], Runtime]) -> Callable[[list[str]], np.ndarray]:
    """For `GlossVectors`. The reader is a second backbone, so it is opened only for a new gloss."""
    reader = functools.cache(open_reader)

    def encode(glosses: list[str]) -> np.ndarray:
        runtime = reader()
        rows = [ids[:WINDOW_TOKENS] for ids in runtime.tokenizer(glosses)]
        hidden = runtime.traits["hidden_dim"]
        return run_rows(runtime, _alone, rows, outputs=hidden, cost=_cost).astype(np.float16)

    return encode
