"""An export's signatures, answered by the Python classifier."""

import copy
import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import cachetools
import msgspec

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.classifiers.questionnaire import Questionnaire
from natcat_tf.server.rest.limits import MAX_LABELS, MAX_LABELS_CHARACTERS, MAX_ROWS, MAX_SCORES
from natcat_tf.server.rest.servable import Model, engine_of
from natcat_tf.storage.questions import output_prefixes
from natcat_tf.text.wording import plain_text

DEFAULT = "serving_default"
REMEMBERED_LABELS = 10_000

type Row = dict[str, str]  # By input.
type Answer = dict[str, Any]  # By output.


class Output(NamedTuple):
    kind: type
    width: int | None = None  # Of the list that each row gets, if not one value.


@dataclasses.dataclass(frozen=True, eq=False)
class Signature:
    inputs: tuple[str, ...]
    outputs: Mapping[str, Output]
    answer: Callable[[Sequence[Row]], list[Answer]]

    @property
    def max_rows(self) -> int:
        width = sum(output.width or 1 for output in self.outputs.values())
        return max(1, min(MAX_ROWS, MAX_SCORES // width))


_BEST = {"label": Output(str), "score": Output(float)}
_TRUNCATED = {"truncated": Output(bool)}


def signatures_of(model: Model) -> dict[str, Signature]:
    if isinstance(model, FixedClassifier):
        return _fixed_signatures(model, [_Question("", model)])
    if isinstance(model, Questionnaire):
        named = zip(output_prefixes(model.questions), model.questions.values(), strict=True)
        return _fixed_signatures(model, [_Question(f"{prefix}_", own) for prefix, own in named])
    lists = dict.fromkeys(("scores", "independent_scores", "error"), Output(str))
    outputs = _BEST | _TRUNCATED | lists
    return {DEFAULT: Signature(("text", "labels"), outputs, _OpenLabels(model).answer)}


class _Question:
    """The outputs that depend on one classifier's labels."""

    def __init__(self, prefix: str, classifier: FixedClassifier) -> None:
        self.prefix, self.classifier, self.labels = prefix, classifier, classifier.labels
        self.depth = 1 + max(map(len, classifier.settings.ancestors.values()), default=0)

    def outputs(self) -> dict[str, Output]:
        outputs = _BEST | {"scores": Output(float, len(self.labels))}
        if self.classifier.settings.multi_label:
            outputs["passes"] = Output(bool, len(self.labels))
        if self.depth > 1:
            outputs["path"] = Output(str, self.depth)
        return {self.prefix + name: output for name, output in outputs.items()}

    def answer(self, prediction: Prediction) -> Answer:
        answer = _best(prediction) | {"scores": _scores(prediction, self.labels)}
        if self.classifier.settings.multi_label:
            passing = set(prediction.labels)
            answer["passes"] = [name in passing for name in self.labels]
        if self.depth > 1:
            answer["path"] = [*prediction.path, *[""] * self.depth][: self.depth]
        return {self.prefix + name: value for name, value in answer.items()}


def _fixed_signatures(
    model: FixedClassifier | Questionnaire, questions: list[_Question]
) -> dict[str, Signature]:
    engine = engine_of(model)
    outputs = {name: output for each in questions for name, output in each.outputs().items()}
    outputs |= _TRUNCATED | dict.fromkeys(engine.outputs([]), Output(str))
    labels = {f"{each.prefix}labels": each.labels for each in questions}

    def classify(rows: Sequence[Row]) -> list[Answer]:
        texts = model.encode_wholes([row["text"] for row in rows])
        shared = {"truncated": [False] * len(texts), **engine.outputs(texts)}
        answers = [
            dict(zip(shared, row, strict=True)) for row in zip(*shared.values(), strict=True)
        ]
        for question in questions:
            for answer, prediction in zip(
                answers, question.classifier.classify(texts), strict=True
            ):
                answer |= question.answer(prediction)
                answer["truncated"] |= prediction.truncated
        return answers

    listed = {name: Output(str, len(own)) for name, own in labels.items()}
    return {
        DEFAULT: Signature(("text",), outputs, classify),
        "labels": Signature(("text",), listed, lambda rows: [labels] * len(rows)),
    }


class _OpenLabels:
    def __init__(self, model: Classifier) -> None:
        self.model = model
        self._recent: cachetools.LRUCache[tuple[str, ...], FixedClassifier] = cachetools.LRUCache(
            REMEMBERED_LABELS, getsizeof=lambda fixed: len(fixed.labels) + 10
        )

    def answer(self, rows: Sequence[Row]) -> list[Answer]:
        places_by_labels: dict[str, list[int]] = {}
        for place, row in enumerate(rows):
            places_by_labels.setdefault(row["labels"], []).append(place)
        if len(places_by_labels) > 1 and self.model.stored.manifest.network.embeds:
            self.model.encode([row["text"] for row in rows])  # Together; the engine remembers.
        answers: dict[int, Answer] = {}
        for lines, places in places_by_labels.items():
            texts = [rows[place]["text"] for place in places]
            answers.update(zip(places, self._answer_with(lines, texts), strict=True))
        return [answers[place] for place in range(len(rows))]

    def _answer_with(self, lines: str, texts: list[str]) -> list[Answer]:
        try:
            names = _split_labels(lines)
            fixed = self._recent[names] = self._recent.get(names) or self.model.with_labels(names)
        except ValueError as error:
            # The advice to give a mapping is for Python's callers.
            message = re.sub(r"; give a mapping .*?(?=\. Received)", "", str(error), count=1)
            blank = {"label": "", "score": 0.0, "scores": "[]", "independent_scores": "[]"}
            return [blank | {"truncated": False, "error": message}] * len(texts)
        encoded = fixed.encode(texts)
        competing = fixed.classify(encoded)
        # As in an export, a cascade reads no further labels for these.
        apart = copy.replace(fixed.with_options(multi_label=True), engine=fixed.engine)
        independent = apart.classify(encoded)
        return [
            _best(together)
            | {
                "scores": msgspec.json.encode(_scores(together, names)).decode(),
                "independent_scores": msgspec.json.encode(_scores(alone, names)).decode(),
                "truncated": together.truncated or alone.truncated,
                "error": "",
            }
            for together, alone in zip(competing, independent, strict=True)
        ]


def _split_labels(lines: str) -> tuple[str, ...]:
    if len(lines) > MAX_LABELS_CHARACTERS:
        raise ValueError(
            f"Expected at most {MAX_LABELS_CHARACTERS:,} characters of labels. Received: more"
        )
    names = [line.strip(" \t\v\f") for line in re.split("[\r\n]+", lines) if plain_text(line)]
    if not 1 <= len(names) <= MAX_LABELS:
        raise ValueError(
            f"Expected 1 to {MAX_LABELS:,} labels, one on each line. Received: {len(names)}"
        )
    return tuple(names)


def _best(prediction: Prediction) -> Answer:
    return {"label": prediction.label or "", "score": prediction.score or 0.0}


def _scores(prediction: Prediction, names: Sequence[str]) -> list[float]:
    return [prediction.scores.get(name, 0.0) for name in names]
