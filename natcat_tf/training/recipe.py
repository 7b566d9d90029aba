"""A recipe: a TOML file that says what to train, on what, and how."""

import copy
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from natcat_tf.models.passage_scoring import PassageScoring
from natcat_tf.models.registry import AnyKind
from natcat_tf.storage import catalogue
from natcat_tf.storage.arrays import Rounding
from natcat_tf.storage.manifest import Precision
from natcat_tf.system.records import Record

BUILT_IN = Path(__file__).parent / "recipes"

Count = Annotated[int, msgspec.Meta(ge=1)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]


class BackboneChoice(Record, frozen=True):
    source: str  # A Hugging Face repository, or a folder of its files.
    revision: str | None = None


class Data(Record, frozen=True):
    dataset: str | None = None  # A TFDS name, or
    file: str | None = None  # a table of texts and categories, or
    tasks: str | None = None  # a file or folder of written tasks, or
    pairs: str | None = None  # a file of entailments or translations.
    text_column: str | None = None
    category_column: str | None = None
    texts: Count | None = None  # How many to train on; by default each once.
    max_tokens: Annotated[int, msgspec.Meta(ge=1, le=250)] = 128
    max_per_category: Count | None = None
    holdout: Fraction = 0.0
    negatives: Literal["by_frequency", "uniform", "given"] = "by_frequency"
    split_names: bool = False
    labels: Literal["categories", "broad", "keywords", "tones"] = "categories"
    splits: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = ("train",)
    keep_test_texts: bool = False  # Those that the dataset's test split also has.
    without_fold: tuple[Count, Count] | None = None  # The second of five folds is (2, 5).
    taught: bool = True  # False for texts that the teacher cannot read.

    def __post_init__(self) -> None:
        if [self.dataset, self.file, self.tasks, self.pairs].count(None) != 3:
            raise ValueError("Expected either `dataset` or `file`, `tasks` or `pairs`")
        if not self.dataset and self.splits != ("train",):
            raise ValueError("Expected `splits` only with a `dataset`")
        if self.without_fold and self.without_fold[0] > self.without_fold[1]:
            raise ValueError("Expected `without_fold` as [fold, folds], such as [2, 5]")

    @property
    def holds_tasks(self) -> bool:
        return bool(self.tasks or self.pairs)

    @property
    def name(self) -> str:
        return str(self.dataset or self.file or self.tasks or self.pairs)

    @property
    def public_name(self) -> str:
        """A model that is shared should not give away the folders on its maker's machine."""
        path = Path(self.name)
        return self.dataset or (path.parent if path.name == "pairs.jsonl" else path).name


class Training(Record, frozen=True):
    batch_size: Count = 32
    accumulation: Count = 1
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 3e-4
    warmup: Fraction = 0.1
    lora_rank: Annotated[int, msgspec.Meta(ge=0)] = 8  # 0 trains every weight.
    lora_layers: Count | None = None
    lora_kept: Fraction = 1.0  # The share of the learnt change that the model gets.
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    negatives: Count = 7
    binary_loss: Weight = 1.0
    softmax_loss: Weight = 0.0
    catch_all: Fraction = 0.0
    joined: Fraction = 0.0
    listed: Fraction = 0.0
    teacher: str | None = None
    teacher_weight: Fraction = 0.0
    imitation: Weight = 0.0  # Of the distance from the teacher's logits.
    strangers: Annotated[int, msgspec.Meta(ge=0)] = 0  # Other tasks' labels, as negatives.
    precision: Literal["auto", "float32", "mixed_float16", "mixed_bfloat16"] = "auto"
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**18)] = 1
    checkpoint_every: Count = 100


class Student(Record, frozen=True):
    """Makes a dual encoder learn the teacher's vectors of texts and labels."""

    glosses: Annotated[int, msgspec.Meta(ge=0)] = 0  # Further texts, from WordNet.
    remarks: Annotated[int, msgspec.Meta(ge=0)] = 0  # Further texts, made-up opinions.


class Recipe(Record, frozen=True, kw_only=True):
    name: str
    version: Count = 1
    description: str = ""
    licence: str = ""
    retriever: str | None = None
    calibrate: bool | str = False  # On the tuning suite, or on this folder of tasks.
    precision: Precision = "float32"  # What the model runs in by default.
    weights: Rounding = "float32"  # What its matrices are stored in.
    passages: PassageScoring | None = None  # How it scores a yes-or-no label on a long text.
    epochs: Count = 1  # Passes over the data.
    start: str | None = None  # A trained model to continue from.
    student: Student | None = None
    backbone: BackboneChoice
    network: AnyKind
    data: Annotated[tuple[Data, ...], msgspec.Meta(min_length=1)]
    training: Training = Training()

    def __post_init__(self) -> None:
        settings, tones = self.training, any(data.labels == "tones" for data in self.data)
        if (tones or settings.teacher_weight or settings.imitation) and not settings.teacher:
            raise ValueError(
                "Expected a `teacher`, which tones, `teacher_weight` and `imitation` need"
            )
        takes_tasks = self.network.takes_labels and self.network.classifies and not self.student
        if (settings.imitation or any(d.holds_tasks for d in self.data)) and not takes_tasks:
            raise ValueError(
                "Expected a dual encoder or a binary scorer, and no `[student]`, which `tasks`, "
                "`pairs` and `imitation` need"
            )
        if not self.network.trained_by:
            raise ValueError(f"Expected a kind that can be trained. Received: {self.network.tag}")
        scores = self.network.classifies and self.network.takes_labels and not self.network.embeds
        if self.training.listed and not (scores and self.training.teacher_weight):
            raise ValueError(
                "Expected a binary scorer and a `teacher_weight`, which `listed` needs"
            )
        if self.student and self.network.trained_by != "student":
            raise ValueError("Expected a network of that kind with `[student]`")
        if self.student and not self.training.teacher:
            raise ValueError("Expected a `teacher`, which a student needs")
        if self.passages and not (self.network.takes_labels and self.network.classifies):
            raise ValueError("Expected a model that takes any labels, which `[passages]` needs")
        if not self.network.classifies and (self.calibrate or self.retriever):
            raise ValueError("Expected a language model without `calibrate` or `retriever`")


def read_recipe(recipe: str | Path) -> Recipe:
    """Reads a file, a built-in recipe's name, or a zoo model's name."""
    path = _find(str(recipe))
    try:
        read = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Recipe)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ValueError(f"{path} is not a valid recipe: {error}") from error

    def located(name: Any) -> Any:
        """Paths in a recipe mean the same from any working directory."""
        return str(path.parent / os.path.expandvars(name)) if isinstance(name, str) else name

    replace, local = copy.replace, path.parent / read.backbone.source
    start = path.parent / read.start if read.start else None
    return replace(
        read,
        network=read.network.with_paths_under(path.parent),
        start=str(start.resolve()) if start and start.exists() else read.start,
        backbone=BackboneChoice(source=str(local.resolve())) if local.is_dir() else read.backbone,
        calibrate=located(read.calibrate),
        data=tuple(
            replace(d, file=located(d.file), tasks=located(d.tasks), pairs=located(d.pairs))
            for d in read.data
        ),
    )


def _find(recipe: str) -> Path:
    built_in = {path.stem: path for path in BUILT_IN.glob("*.toml")}
    if Path(recipe).is_file():
        return Path(recipe)
    if recipe in built_in:
        return built_in[recipe]
    if recipe.partition("/")[0] in catalogue.list_models():
        return catalogue.find(recipe) / "recipe.toml"
    names = ", ".join([*catalogue.list_models(), *sorted(built_in)])
    raise FileNotFoundError(f"Expected a recipe file or one of {names}. Received: {recipe}")
