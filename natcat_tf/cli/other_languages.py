"""Tells the user of an English-only model that many of a job's rows are in other languages."""

import random
from collections.abc import Iterable

from natcat_tf.text.junk import JunkFinder
from natcat_tf.text.wording import plain_text

MULTILINGUAL_MODEL = "multilingual-natcat"
SAMPLE_ROWS, SAMPLE_CHARACTERS = 400, 300
MANY_ROWS, MANY_SHARE = 5, 0.1
# Identifying takes half a second, so a shorter job does it only if it has letters beyond A to Z.
LONG_JOB_SECONDS = 12
ODDS_AGAINST_ENGLISH = 20
NOT_OTHERS = ("zxx", "pcm")  # No language; and Nigerian Pidgin, which casual English is taken for.


class LanguageSample:
    """An even sample of however many texts come."""

    def __init__(self) -> None:
        self.rows, self.texts = 0, list[str]()
        self._random = random.Random(0)

    def add(self, texts: Iterable[str | None]) -> None:
        for text in filter(None, texts):
            self.rows += 1
            if len(self.texts) < SAMPLE_ROWS:
                self.texts.append(text[:SAMPLE_CHARACTERS])
            elif (place := int(self._random.random() * self.rows)) < SAMPLE_ROWS:
                self.texts[place] = text[:SAMPLE_CHARACTERS]

    def note(self, job_seconds: float) -> str | None:
        many = max(MANY_ROWS, MANY_SHARE * len(self.texts))
        unusual = sum(any(c.isalpha() for c in text if not c.isascii()) for text in self.texts)
        if job_seconds < LONG_JOB_SECONDS and unusual < many / 2:
            return None
        if (others := _count_others(self.texts)) < many:
            return None
        from natcat_tf.storage import catalogue

        estimate = round(others * self.rows / len(self.texts))
        if self.rows > SAMPLE_ROWS:
            estimate = min(round(estimate, 2 - len(str(estimate))), self.rows)
        advice = f" Try --model {MULTILINGUAL_MODEL}." if catalogue.has(MULTILINGUAL_MODEL) else ""
        return f"About {estimate:,} rows are not in English, the model's only language.{advice}"


def _count_others(texts: Iterable[str]) -> int:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    is_junk = JunkFinder()

    def is_other(plain: str) -> bool:
        ranked = identifier.rank(plain)
        language, best = ranked[0]
        return language not in NOT_OTHERS and best > ODDS_AGAINST_ENGLISH * dict(ranked)["en"]

    return sum(is_other(plain) for plain in map(plain_text, texts) if not is_junk(plain))
