"""What an export leaves on disk."""

import json
import shlex
from pathlib import Path

import pytest
import tensorflow as tf
import yaml
from click.testing import CliRunner
from google.protobuf import text_format
from served_ops import unknown_to_the_server
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import op_def_registry
from tensorflow_serving.config import model_server_config_pb2

from natcat_tf.cli.main import main
from natcat_tf.export import versions

EXPORTS = ["open-dual", "open-one-pass", "fixed-pair", "fixed-adapted"]

NOT_SERVABLE = ("PyFunc", "Xla")
# Stateful operations that a request may run. None of them keeps anything.
READS = {"ReadVariableOp", "ResourceGather", "LookupTableFindV2"}
CONTROL = {"StatefulPartitionedCall", "While", "If", "Assert"}


def read_graph(export):
    content = (export.version / "saved_model.pb").read_bytes()
    (meta_graph,) = saved_model_pb2.SavedModel.FromString(content).meta_graphs
    return meta_graph


@pytest.mark.parametrize("name", EXPORTS)
def test_a_request_keeps_no_state(name, exported):
    graph = read_graph(exported(name)).graph_def
    functions = {function.signature.name: function for function in graph.library.function}

    def operations(function):
        for node in functions[function].node_def:
            yield node.op
            for called in (value.func.name for value in node.attr.values() if value.func.name):
                yield from operations(called)

    run = {
        op
        for function in functions
        if "signature_wrapper" in function
        for op in operations(function)
    }
    assert "MatMul" in run
    stateful = {op for op in run if op_def_registry.get(op).is_stateful}
    assert stateful <= READS | CONTROL


@pytest.mark.parametrize("name", EXPORTS)
def test_the_server_links_every_operation(name, exported):
    meta_graph = read_graph(exported(name))
    functions = meta_graph.graph_def.library.function
    nodes = [*meta_graph.graph_def.node, *(node for f in functions for node in f.node_def)]
    operations = {node.op for node in nodes}
    assert unknown_to_the_server(exported(name).version) == []
    assert [op for op in operations if any(part in op for part in NOT_SERVABLE)] == []
    assert not any(
        item.attr["_XlaMustCompile"].b
        for item in [*nodes, *functions]
        if "_XlaMustCompile" in item.attr
    )
    for key, signature in meta_graph.signature_def.items():
        if key != "__saved_model_init_op":
            assert all(len(tensor.tensor_shape.dim) == 1 for tensor in signature.inputs.values())
            assert all(t.tensor_shape.dim[0].size == -1 for t in signature.outputs.values())


def test_only_the_weights_in_use_are_saved(exported):
    export = exported("open-dual")
    saved = tf.train.list_variables(str(export.version / "variables" / "variables"))
    shapes = [shape for name, shape in saved if name.endswith("VARIABLE_VALUE")]
    used = [w for w in export.model.engine.network.weights if "pooled_dense" not in w.path]
    assert sorted(shapes) == sorted(list(weight.shape) for weight in used)


def test_tf2_loads_it_too(exported):
    export = exported("open-dual")
    loaded = tf.saved_model.load(str(export.version))
    outputs = loaded.signatures["serving_default"](text=["Café oil"], labels=["Sports\nfilm"])
    expected = export.model.classify("Café oil", ["Sports", "film"])
    assert outputs["score"].numpy()[0] == pytest.approx(expected.score, abs=1e-4)


def test_the_configuration_and_the_example_agree(exported):
    export = exported("open-dual")
    folder = export.version.parent
    servers = model_server_config_pb2.ModelServerConfig()
    (model,) = text_format.Parse(
        (folder / "models.config").read_text(), servers
    ).model_config_list.config
    (service,) = yaml.safe_load((folder / "compose.yaml").read_text())["services"].values()
    assert service["volumes"] == [f".:{model.base_path}:ro"]
    assert service["image"].startswith("tensorflow/serving:2.21.")
    assert all(port.startswith("127.0.0.1:") for port in service["ports"])
    words = shlex.split((export.version / "assets.extra" / "commands.txt").read_text())
    assert f"http://127.0.0.1:8501/v1/models/{model.name}:predict" in words
    (row,) = json.loads(words[-1])["instances"]
    answer = export.predict(**{name: [value] for name, value in row.items()})
    assert answer["label"][0].decode() in row["labels"].splitlines()


def write(path):
    signatures = {"serving_default": lambda text: {"label": text}}
    return versions.write_version(path, signatures, modules=[], notices={}, example_inputs={})


def test_versions_count_up_and_replace_nothing(tmp_path):
    assert write(tmp_path) == tmp_path / "1"
    (tmp_path / "1").rename(tmp_path / "9")
    (tmp_path / "compose.yaml").write_text("edited")
    assert [write(tmp_path).name for _ in range(2)] == ["10", "11"]
    assert (tmp_path / "compose.yaml").read_text() == "edited"
    assert (tmp_path / "9" / "saved_model.pb").is_file()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("gs://bucket/news", "local folder.*gs://bucket/news"),
        ("news/2", "adds the number"),
        ("saved", "adds the number"),
        (".", "another compose.yaml"),
    ],
)
def test_a_mistaken_destination_is_refused(path, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("saved").mkdir()
    Path("saved/saved_model.pb").touch()
    Path("compose.yaml").touch()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(ValueError, match=message):
        write(Path(path))
    assert set(tmp_path.rglob("*")) == before


def test_no_version_shows_before_it_is_whole(tmp_path, monkeypatch):
    def interrupt(*_):
        assert not list(tmp_path.glob("[0-9]*"))
        raise KeyboardInterrupt

    monkeypatch.setattr(versions, "write_warmup", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_number_taken_at_the_last_moment_is_skipped(tmp_path, monkeypatch):
    rename = type(tmp_path).rename

    def rename_after_a_rival(source, target):
        (tmp_path / "1" / "rival").mkdir(parents=True, exist_ok=True)
        return rename(source, target)

    monkeypatch.setattr(type(tmp_path), "rename", rename_after_a_rival)
    assert write(tmp_path) == tmp_path / "2"
    assert (tmp_path / "1" / "rival").is_dir()


@pytest.mark.parametrize("labels", [[], ["-l", "sports", "-l", "film"]])
def test_the_command_exports_and_says_how_to_serve(labels, tmp_path, tiny_model_dir):
    folder = tmp_path / "my news"
    result = CliRunner().invoke(main, ["export", str(folder), "-m", str(tiny_model_dir), *labels])
    assert result.exit_code == 0, result.output
    assert (folder / "1" / "saved_model.pb").is_file()
    assert f"cd '{folder}'\n  docker compose up" in result.stdout
    assert "/v1/models/my-news:predict" in result.stdout
    assert ('"labels"' in result.stdout) == (not labels)


def test_options_without_labels_are_refused(tmp_path):
    result = CliRunner().invoke(main, ["export", str(tmp_path / "news"), "--threshold", "0.5"])
    assert result.exit_code == 1
    assert "Expected labels" in result.output
    assert not (tmp_path / "news").exists()
