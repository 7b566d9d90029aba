"""From a recipe's `[[data]]` tables to corpora."""

import collections
from collections.abc import Callable
from pathlib import Path

from natcat_tf.senses import load_wordnet
from natcat_tf.training import category_names
from natcat_tf.training.corpus import Corpus, draw_corpus
from natcat_tf.training.distilling import with_teacher
from natcat_tf.training.documents import Document, is_held_out, read_documents
from natcat_tf.training.forum_names import NameSplitter
from natcat_tf.training.keywords import keyword_corpus
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.task_corpus import TaskCorpus
from natcat_tf.training.tasks import read_pairs, read_written
from natcat_tf.training.teacher import Teacher
from natcat_tf.training.tones import tone_corpus


def read_corpora(
    recipe: Recipe, teacher: Teacher | None
) -> tuple[list[Corpus], collections.Counter[str]]:
    """The corpora of categories, and how many documents each category has."""
    seed, weight = recipe.training.seed, recipe.training.teacher_weight
    sources = [(data, read_documents(data, seed)) for data in recipe.data if not data.holds_tasks]
    if any(data.split_names for data in recipe.data):
        split = NameSplitter(
            doc for data, docs in sources if data.labels != "tones" for doc in docs
        )
        sources = [
            (data, [_renamed(doc, split) for doc in docs] if data.split_names else docs)
            for data, docs in sources
        ]
    topics, tones = [], []
    counts: collections.Counter[str] = collections.Counter()
    for data, documents in sources:
        if teacher and data.labels == "tones":
            tones.append(tone_corpus(data, documents, teacher))
            continue
        if data.labels == "keywords":
            topics.append(keyword_corpus(data, documents, seed))
            continue
        counts.update(name for document in documents for name in document.categories)
        kinds = category_names.broadener(load_wordnet()) if data.labels == "broad" else None
        topics.append(draw_corpus(data, documents, kinds, seed))
    if teacher and weight and topics:
        topics = with_teacher(topics, teacher, weight)
    return topics + tones, counts


def read_task_corpora(recipe: Recipe) -> list[TaskCorpus]:
    corpora = []
    for data in (data for data in recipe.data if data.holds_tasks):
        tasks = (read_written if data.tasks else read_pairs)(Path(data.name))
        kept = [task for task in tasks if not is_held_out(task.texts[0], data.holdout)]
        if not kept:
            raise ValueError(f"Expected tasks of {data.name} that are not held out. Received: none")
        corpora.append(TaskCorpus(data, kept))
    return corpora


def _renamed(document: Document, rename: Callable[[str], str]) -> Document:
    return Document(document.text, *(tuple(map(rename, names)) for names in document[1:]))
