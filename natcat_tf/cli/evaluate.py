"""`natcat evaluate`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from natcat_tf.cli import options
from natcat_tf.system.extras import require
from natcat_tf.system.replacing import replace_file
from natcat_tf.tables.destination import Destination
from natcat_tf.tables.layout import Layout

if TYPE_CHECKING:
    from natcat_tf.evaluation import Evaluation, Suite

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
TABLE = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
TABLE_OPTIONS = ("column", "target_column", "separator", *Layout.__dataclass_fields__)
BUILT_IN = ("cateval", "tuning", "intents")
APPLIES_TO = {
    "suite": (*BUILT_IN, "folder"),
    "source": BUILT_IN,
    "task": ("cateval", "tuning", "folder"),
    "full": ("cateval",),
    "texts": ("cateval", "folder"),
    "size": ("tuning",),
    **dict.fromkeys((*TABLE_OPTIONS, "label", "labels_file"), ("file",)),
}


@click.command("evaluate")
@click.argument("models", metavar="[MODEL]...", nargs=-1)
@click.option(
    "--suite",
    metavar="NAME|FOLDER",
    default="cateval",
    show_default=True,
    help="cateval, tuning (to make choices on), intents, or a folder of tasks.",
)
@click.option("--task", multiple=True, help="Only this task of the suite; repeat it for more.")
@click.option("--full", is_flag=True, help="Every CatEval text, not 1,000 a task.")
@click.option("--texts", type=click.IntRange(min=1), help="At most so many texts a task.")
@click.option("--size", default=1.0, help="A factor on the tuning suite's rows, such as 0.25.")
@click.option("--source", metavar="FOLDER", help="The data files.  [default: $NATCAT_DATA]")
@click.option("--file", type=TABLE, help="Your own table of texts and answers, not a suite.")
@options.columns
@click.option(
    "--target-column", "--label-column", help="The column of answers, where it is not obvious."
)
@click.option("--separator", help="What stands between several answers in a cell, such as ';'.")
@options.reading
@options.label
@click.option(
    "--labels-file",
    type=INPUT,
    multiple=True,
    help="The labels, each as `name` or `name: description`. Repeat it to compare wordings.",
)
@click.option(
    "--adapt/--no-adapt",
    default=None,
    help="Also measure each model adapted to each task.  [default: only for intents]",
)
@options.precision
@click.option("--ensemble", is_flag=True, help="Also measure the models' ensemble.")
@click.option("--cache/--no-cache", default=True, help="Reuse and keep scores.  [default: cache]")
@click.option("--json", "json_path", type=OUTPUT, help="Write the figures to this .json file.")
@click.option("--html", "html_path", type=OUTPUT, help="Write a report to this .html file.")
@click.option("--overwrite", is_flag=True, help="Replace those files if they exist.")
def command(
    models: tuple[str, ...],
    adapt: bool | None,
    precision: str | None,
    ensemble: bool,
    cache: bool,
    json_path: Path | None,
    html_path: Path | None,
    overwrite: bool,
    **choice: Any,
) -> None:
    """Measure and compare models, on a suite or on your own labelled file.

    \b
    natcat evaluate e5-natcat roberta-natcat --html report.html
    natcat evaluate --suite tasks/ --texts 300 --precision int8
    natcat evaluate esa gpt2 gpt2-candidates --task sst2
    natcat evaluate --file tickets.csv --labels-file short.txt --labels-file long.txt
    """
    if ensemble and len(set(models)) < 2:
        raise click.UsageError("--ensemble needs two or more models.")
    if choice["full"] and choice["texts"]:
        raise click.UsageError("--texts does not go with --full.")
    kind = "file" if choice["file"] else choice["suite"]
    if not choice["file"] and kind not in BUILT_IN:
        if not Path(kind).is_dir():
            expected = f"Expected {', '.join(BUILT_IN)} or a folder of tasks. Received: {kind}"
            raise click.BadParameter(expected, param_hint="--suite")
        kind = "folder"
    _refuse_unused_options(kind)
    for path, suffix in ((json_path, ".json"), (html_path, ".html")):
        if path:
            _check_output(path, suffix, [choice["file"], *choice["labels_file"]], overwrite)

    require("jinja2", "evaluation")

    from natcat_tf import evaluation

    suite = _suite(kind, choice)
    adapt = kind == "intents" if adapt is None else adapt
    loaded: Iterable[tuple[str, Any]]
    loaded = _load(models or (options.DEFAULT_MODEL,), precision, ensemble)
    rivals = []
    if kind == "file":  # All are measured on the same rows: those that none was taught.
        loaded = list(loaded)
        rivals = [model for _, model in loaded]
    results = [
        _evaluate(name, model, suite, choice, rivals, adapt=adapt, cache=cache)
        for name, model in loaded
    ]
    click.echo(evaluation.summary_text(results))
    for path, write in ((json_path, evaluation.write_json), (html_path, evaluation.write_html)):
        if path:  # By way of a draft, so that a full disk leaves an earlier report whole.
            with replace_file(path.resolve()) as draft:
                write(results, draft)


def _refuse_unused_options(kind: str) -> None:
    context = click.get_current_context()
    for name, kinds in APPLIES_TO.items():
        if kind not in kinds and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            chosen = "--file" if kind == "file" else f"--suite {context.params['suite']}"
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with {chosen}.")


def _check_output(path: Path, suffix: str, inputs: list[Path | None], overwrite: bool) -> None:
    """Refuses now what would fail, or overwrite the user's data, after a long run."""
    if path.exists() and any(given and path.samefile(given) for given in inputs):
        raise ValueError(f"Expected an output that is not one of the inputs. Received: {path}")
    if path.suffix.lower() != suffix:
        raise ValueError(f"Expected an output name that ends in {suffix}. Received: {path}")
    Destination(path, suffix, overwrite).check_is_free()


def _suite(kind: str, choice: dict[str, Any]) -> Suite:
    from natcat_tf import evaluation

    source = choice["source"]
    if kind == "cateval":
        size = {"sample": choice["texts"]} if choice["texts"] else {"full": choice["full"]}
        return evaluation.cateval_tasks(choice["task"], source=source, **size)
    if kind == "folder":
        return evaluation.folder_tasks(choice["suite"], choice["task"], sample=choice["texts"])
    if kind == "tuning":
        return evaluation.tuning_tasks(choice["task"], size=choice["size"], source=source)
    if kind == "intents":
        return evaluation.intent_tasks(source=source)
    wordings = {str(path): options.read_labels((), path) for path in choice["labels_file"]}
    if choice["label"] or not wordings:
        wordings = {choice["file"].name: options.read_labels(choice["label"], None), **wordings}
    return _file_suite(choice, wordings)


def _file_suite(choice: dict[str, Any], wordings: dict[str, Any]) -> Suite:
    from natcat_tf import evaluation

    columns = {key: choice[key] for key in TABLE_OPTIONS}
    tasks = [
        evaluation.file_task(choice["file"], labels, name=name, **columns)
        for name, labels in wordings.items()
    ]
    blank = (tasks[0].available or 0) - len(tasks[0].texts)
    left_out = {"rows with no text or no answer": f"{blank:,}"} if blank else {}
    return evaluation.Suite(choice["file"].name, tasks, left_out, mean_name=None)


def _load(handles: tuple[str, ...], precision: Any, ensemble: bool) -> Iterator[tuple[str, Any]]:
    """One model at a time, unless the ensemble needs them all."""
    from natcat_tf import baselines
    from natcat_tf.classifiers.ensembles import ensemble_of

    members = []
    for handle in dict.fromkeys(handles):
        model = baselines.load(handle, precision=precision)
        members += [model] * ensemble
        yield handle, model
    if ensemble:
        yield "ensemble", ensemble_of(members)


def _evaluate(
    name: str,
    model: Any,
    suite: Suite,
    choice: dict[str, Any],
    rivals: list[Any],
    *,
    adapt: bool,
    cache: bool,
) -> Evaluation:
    from natcat_tf import evaluation
    from natcat_tf.evaluation.taught import without_taught

    if hasattr(model, "labels"):  # A saved classifier has its own wording, and is adapted already.
        if choice["file"]:
            suite = _file_suite(choice, {choice["file"].name: list(model.labels)})
        model, adapt = evaluation.FixedLabels(model), False
    return evaluation.evaluate(
        model, without_taught(suite, rivals), adapt=adapt, cache=cache, name=name
    )
