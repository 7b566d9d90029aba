"""A model, and the name and version that it answers to."""

import re
from pathlib import Path
from typing import NamedTuple

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.questionnaire import Questionnaire
from natcat_tf.models.engine import Engine

type Model = Classifier | FixedClassifier | Questionnaire


class Servable(NamedTuple):
    model: Model
    name: str
    version: int = 1


def engine_of(model: Model) -> Engine:
    if isinstance(model, Questionnaire):
        model = next(iter(model.questions.values()))
    return model.engine


def check_is_not_an_export(handle: str) -> None:
    if (Path(handle) / "saved_model.pb").exists() or any(Path(handle).glob("*/saved_model.pb")):
        raise ValueError(
            "Expected a zoo name or a saved classifier, such as the one that was exported. "
            f"Received an export, which is for TF Serving: {handle}"
        )


def name_and_version(handle: str) -> tuple[str, int]:
    """`models/news`, `news.tar.gz` and `news/1` are all version 1 of `news`."""
    path = Path(handle)
    if path.exists():
        path = path.resolve()
    else:  # A URL's password, query and revision are no part of a name.
        path = Path(re.split("[?#@]", re.sub(r"^\w+://([^/]*@)?", "", handle))[0])
    version = 1
    if re.fullmatch("[0-9]+", path.name):
        path, version = path.parent, int(path.name)
    name = re.sub(r"\.(tar(\.\w+)?|tgz|zip)$", "", path.name)
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-") or "natcat", version
