"""Writes a SavedModel and makes it the next version, in one step."""

import inspect
import itertools
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import tensorflow as tf

from natcat_tf.export import server_files
from natcat_tf.export.warmup import write_warmup


def write_version(
    path: Path,
    signatures: Mapping[str, Callable],
    *,
    modules: list[tf.Module],
    notices: Mapping[str, str],
    example_inputs: Mapping[str, str],
) -> Path:
    """Gives the new version's folder.

    Args:
        signatures: functions whose parameters are all vectors of strings.
        modules: the owners of the lookup tables that they use.
        notices: texts for its `assets`, by their files' names.
        example_inputs: a row's inputs other than its text.
    """
    _check_destination(path)
    path.mkdir(parents=True, exist_ok=True)
    # The server ignores a folder whose name is not a number.
    with tempfile.TemporaryDirectory(dir=path, prefix=".export-") as scratch:
        staged = Path(scratch) / "model"
        _save(staged, signatures, modules)
        for name, notice in notices.items():
            (staged / "assets" / name).write_text(notice, encoding="utf-8")
        (staged / server_files.EXTRA).mkdir()
        write_warmup(staged, example_inputs)
        server_files.write_server_files(path, staged, example_inputs)
        return _publish(staged, path)


def _check_destination(path: Path) -> None:
    if re.match(r"[a-z][a-z0-9]+:/", path.as_posix()):  # `Path` would make "gs://" a local folder.
        raise ValueError(
            "Expected a local folder; export there and then upload the version. "
            f"Received: {path.as_posix().replace(':/', '://', 1)}"
        )
    # A server that watches the parent would take a numbered folder for a broken version.
    if path.resolve().name.isdecimal() or (path / "saved_model.pb").exists():
        raise ValueError(
            "Expected the folder that holds a model's versions, such as serving/news; the export "
            f"adds the number. Received a version's own folder: {path}"
        )
    if (path / server_files.COMPOSE).exists() and not (path / server_files.MODELS).exists():
        raise ValueError(
            "Expected a folder for this model alone, such as serving/news. "
            f"Received one with another {server_files.COMPOSE}: {path}"
        )


def _save(folder: Path, signatures: Mapping[str, Callable], modules: list[tf.Module]) -> None:
    graphs = {name: _trace(function) for name, function in signatures.items()}
    # The root does not hold the Keras model, so only the weights that a graph reads are saved.
    root = tf.Module()
    root.text_modules = modules
    root.weights = [variable for graph in graphs.values() for variable in graph.variables]
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    try:
        tf.saved_model.save(root, str(folder.resolve()), graphs, options)
    except tf.errors.OpError as error:  # A full disk, for one.
        raise OSError(f"The export could not be written: {error.message}") from error


def _trace(function: Callable) -> tf.types.experimental.ConcreteFunction:
    names = inspect.signature(function).parameters
    inputs = [tf.TensorSpec([None], tf.string, name) for name in names]
    return tf.function(function, inputs, autograph=False).get_concrete_function()


def _publish(staged: Path, path: Path) -> Path:
    taken = [int(child.name) for child in path.iterdir() if child.name.isdecimal()]
    for number in itertools.count(max(taken, default=0) + 1):
        version = path / str(number)
        try:
            staged.rename(version)  # It fails rather than replace a folder that has content.
            break
        except OSError:
            if not version.exists():
                raise
    return version
