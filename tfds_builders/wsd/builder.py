"""The five all-words WSD test sets: an example is a document, as parallel lists of its tokens."""

from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
import tensorflow_datasets as tfds
from etils import epath

from tfds_builders.file_builder import Example, FileBuilder, SplitFiles
from tfds_builders.sources import MalformedFileError
from tfds_builders.text_files import Line, parse_xml, read_lines

_TOKEN_FIELDS = {
    "words": "As written.",
    "lemmas": "In WordNet's spelling.",
    "pos": "Universal part-of-speech tags.",
    "instance_ids": "Empty for a token that is not annotated.",
    "senses": "The gold sense keys in their order, with spaces between; empty if not annotated.",
}


class Wsd(FileBuilder):
    name = "wsd"
    BUILDER_CONFIGS = tuple(
        tfds.core.BuilderConfig(name=name, description=f"The all-words task of {title}.")
        for name, title in {
            "senseval2": "Senseval-2",
            "senseval3": "Senseval-3",
            "semeval2007": "SemEval-2007",
            "semeval2013": "SemEval-2013",
            "semeval2015": "SemEval-2015",
        }.items()
    )

    def _info(self) -> tfds.core.DatasetInfo:
        sequence, text = tfds.features.Sequence, tfds.features.Text
        features = {
            "id": text(),
            "sentences": sequence(np.int64, doc="The number of each token's sentence, from 0."),
            **{name: sequence(text(), doc=doc) for name, doc in _TOKEN_FIELDS.items()},
        }
        return self._describe(
            features=tfds.features.FeaturesDict(features),
            homepage="https://github.com/SapienzaNLP/csi_code",
            disable_shuffling=True,
        )

    def _files(self, folder: epath.Path | None) -> SplitFiles:
        name = self.builder_config.name
        return {"test": [f"wsd/{name}/{name}.{end}" for end in ("data.xml", "gold.key.txt")]}

    def _read(self, split: str, files: dict[str, epath.Path]) -> Iterator[Example]:
        corpus_path, key_path = files.values()
        keys = {line.text.split()[0]: line for line in read_lines(key_path)}
        with corpus_path.open("rb") as file:
            corpus = parse_xml(file, corpus_path)
        for document in corpus.iter("text"):
            yield _document(document, keys, key_path)
        for instance, line in keys.items():
            raise line.error(f"Expected an instance of {corpus_path}. Received: {instance}")


def _document(element: ElementTree.Element, keys: dict[str, Line], path: epath.Path) -> Example:
    """Takes the keys that it uses out of `keys`."""

    def senses(instance: str) -> str:
        line = keys.pop(instance, None)
        if not line or not (found := line.text.split()[1:]):
            problem = f"Expected sense keys for {instance}. Received none."
            raise MalformedFileError(path, problem, line.number if line else None)
        return " ".join(found)

    sentences = element.findall("sentence")
    tokens = [token for sentence in sentences for token in sentence]
    instances = [token.get("id", "") for token in tokens]
    return {
        "id": element.get("id", ""),
        "sentences": [number for number, sentence in enumerate(sentences) for _ in sentence],
        "words": [token.text or "" for token in tokens],
        "lemmas": [token.get("lemma", "") for token in tokens],
        "pos": [token.get("pos", "") for token in tokens],
        "instance_ids": instances,
        "senses": [instance and senses(instance) for instance in instances],
    }
