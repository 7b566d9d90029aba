"""Several questions for each text."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from tqdm.auto import tqdm

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.chunks import in_chunks
from natcat_tf.classifiers.encoded_texts import Caching, EncodedTexts
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.inputs import Labels, Text
from natcat_tf.classifiers.prediction import Prediction
from natcat_tf.models.engine import Engine
from natcat_tf.runtime.opening import open_engine, shared_engine
from natcat_tf.storage import questions as stored_questions
from natcat_tf.storage import saving
from natcat_tf.storage.questions import MAX_QUESTIONS
from natcat_tf.storage.stored_model import StoredModel

type Questions = Mapping[str, str | Labels | FixedClassifier]
type Answers = dict[str, Prediction]


class Questionnaire:
    """Classifiers on one network, by name. `Classifier.with_questions` makes one.

    Example:
        triage = model.with_questions({"team": ["billing", "bug"], "urgent": "needs an answer"})
        triage.ask("I was charged twice")["team"].label
        triage.save("triage")

    Attributes:
        questions: each one's `FixedClassifier`.
    """

    def __init__(self, questions: Mapping[str, FixedClassifier]) -> None:
        self.questions = dict(questions)
        self._reader = next(iter(self.questions.values()))

    @classmethod
    def of(
        cls,
        questions: Questions,
        stored: StoredModel,
        engine: Engine,
        fix: Callable[[Labels], FixedClassifier],
    ) -> Questionnaire:
        """On this model. `fix` makes a question's classifier from its labels."""
        _check_names(questions)
        fixed = {}
        for name, question in questions.items():
            try:
                if isinstance(question, FixedClassifier):
                    fixed[name] = _moved_to(stored, engine, question)
                else:
                    fixed[name] = fix([question] if isinstance(question, str) else question)
            except (TypeError, ValueError) as error:
                raise type(error)(f"In the question {name!r}: {error}") from error
        return cls(fixed)

    @classmethod
    def restore(
        cls, stored: StoredModel, engine_of: Callable[[StoredModel], Engine] = open_engine
    ) -> Questionnaire:
        parts = stored_questions.split(stored)
        engine = engine_of(next(iter(parts.values())))
        return cls({name: FixedClassifier.restore(part, engine) for name, part in parts.items()})

    def __getstate__(self) -> StoredModel:
        return self.to_stored()

    def __setstate__(self, stored: StoredModel) -> None:
        vars(self).update(vars(self.restore(stored, shared_engine)))

    def __repr__(self) -> str:
        names = list(self.questions)
        return f"Questionnaire({self._reader.stored.name!r}, questions={names!r:.200})"

    @overload
    def ask(self, texts: Text) -> Answers: ...  # type: ignore[overload-overlap]
    @overload
    def ask(self, texts: Iterable[Text]) -> list[Answers]: ...
    def ask(self, texts: Any) -> Answers | list[Answers]:
        """`{question: Prediction}` for one text, or a list of them, in order, for many."""
        if self._reader.has_encoded(texts):
            return self._answers(texts)

        def read(chunk: Sequence[str], bar: tqdm) -> list[Answers]:
            answers = self._answers(self.encode_wholes(chunk))
            bar.update(len(chunk))
            return answers

        answers = [each for chunk in in_chunks(read, texts) for each in chunk]
        return answers[0] if inputs.is_one_text(texts) else answers

    def encode(self, texts: Iterable[Text], *, cache: Caching = False) -> EncodedTexts:
        """`FixedClassifier.encode`. A dual encoder's result serves every question."""
        return self._reader.encode(texts, cache=cache)

    def encode_wholes(self, texts: Sequence[str], *, cache: Caching = False) -> Sequence[str]:
        """`encode`, unless every question would read the texts' passages in their place."""
        by_passages = all(each.settings.passage_scoring() for each in self.questions.values())
        return texts if by_passages else self.encode(texts, cache=cache)

    def with_options(self, **options: Any) -> Questionnaire:
        """`FixedClassifier.with_options`, for every question."""
        return Questionnaire(
            {name: q.with_options(**options) for name, q in self.questions.items()}
        )

    def to_stored(self) -> StoredModel:
        """What `save` writes."""
        return stored_questions.joined({name: q.to_stored() for name, q in self.questions.items()})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a folder that `zoo.load` opens. It replaces nothing but an earlier save."""
        saving.save(self.to_stored(), Path(path))

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Writes the next version of one SavedModel, with outputs for each question."""
        from natcat_tf.export.questions import export_questions

        parts = {name: (q.engine, q.settings, q.head) for name, q in self.questions.items()}
        return export_questions(Path(path), parts)

    def _answers(self, texts: Any) -> list[Answers]:
        # In step, so that each finds the passages that the first has read in the engine's memory.
        columns = [question.classify_lazily(texts) for question in self.questions.values()]
        return [dict(zip(self.questions, row, strict=True)) for row in zip(*columns, strict=True)]


def _check_names(questions: object) -> None:
    if not isinstance(questions, Mapping):
        raise TypeError(
            'Expected questions as a mapping, such as {"team": ["billing", "bug"]}. '
            f"Received: {questions!r:.100}"
        )
    if not 0 < len(questions) <= MAX_QUESTIONS:
        raise ValueError(f"Expected 1 to {MAX_QUESTIONS} questions. Received {len(questions):,}.")
    for name in questions:
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise ValueError(f"Expected a line of text to name each question. Received: {name!r}")


def _moved_to(stored: StoredModel, engine: Engine, question: FixedClassifier) -> FixedClassifier:
    """The same classifier on this engine, which may have another precision."""
    own = question.to_stored().with_precision(stored.manifest.precision)
    if own.fingerprint != stored.fingerprint:
        raise ValueError(
            f"Expected a classifier on the same network, that of {stored.name} version "
            f"{stored.manifest.version}. Received one on other weights: {question!r}"
        )
    return FixedClassifier.restore(own, engine)
