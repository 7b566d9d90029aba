"""Several classifiers on one network, stored as one model."""

import copy
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import msgspec

from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.names import HEAD, LESSONS, QUESTIONS
from natcat_tf.storage.stored_model import StoredModel

MAX_QUESTIONS = 200
OWN_FILES = (HEAD, LESSONS)  # The rest belongs to the network.
_Listing = Annotated[dict[str, FixedLabels], msgspec.Meta(min_length=1, max_length=MAX_QUESTIONS)]


def joined(questions: Mapping[str, StoredModel]) -> StoredModel:
    """Each has labels, and all have the same network."""
    listing = {name: each.manifest.fixed for name, each in questions.items()}
    files = {QUESTIONS: msgspec.json.format(msgspec.json.encode(listing)) + b"\n"}
    for number, each in enumerate(questions.values(), 1):
        files |= {_numbered(number, name): each.read(name) for name in OWN_FILES if each.has(name)}
    first = next(iter(questions.values()))
    return _without(first, set(OWN_FILES)).with_fields(fixed=None).with_files(files)


def split(stored: StoredModel) -> dict[str, StoredModel]:
    """What `joined` was given."""
    try:
        listing = msgspec.json.decode(stored.read(QUESTIONS), type=_Listing)
    except msgspec.DecodeError as error:
        raise ValueError(f"{stored.folder / QUESTIONS} is damaged: {error}") from error
    places = [{name: _numbered(n, name) for name in OWN_FILES} for n in range(1, len(listing) + 1)]
    if missing := [own[HEAD] for own in places if not stored.has(own[HEAD])]:
        raise stored.damaged(f"Expected a head for each question. Received no {missing[0]}.")
    network = _without(stored, {QUESTIONS, *(place for own in places for place in own.values())})
    return {
        question: network.with_fields(fixed=settings).with_files(
            {name: stored.read(place) for name, place in own.items() if stored.has(place)}
        )
        for (question, settings), own in zip(listing.items(), places, strict=True)
    }


def _numbered(number: int, name: str) -> str:
    return f"question-{number}.{name}"


def _without(stored: StoredModel, names: set[str]) -> StoredModel:
    checksums = {
        name: sum_ for name, sum_ in stored.manifest.checksums.items() if name not in names
    }
    files = {name: file for name, file in stored.files.items() if name not in names}
    return copy.replace(stored.with_fields(checksums=checksums), files=files)


def output_prefixes(names: Iterable[str]) -> list[str]:
    """TensorFlow names operations after outputs, and takes few characters there."""
    prefixes: dict[str, str] = {}
    for name in names:
        prefix = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        if not prefix or prefixes.setdefault(prefix, name) != name:
            raise ValueError(
                "Expected questions whose names differ in their ASCII letters and digits, which "
                f"name the outputs. Received: {name!r}"
            )
    return list(prefixes)
