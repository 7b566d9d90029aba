"""What we use of other libraries' private parts. Each test fails when its part moves."""

import pickle

import pytest


def test_keras_sums_gradients_in_the_method_that_training_overrides(monkeypatch):
    import keras

    calls, optimizer, weight = [], keras.optimizers.Adam(), keras.Variable([1.0])
    monkeypatch.setattr(
        keras.optimizers.Adam,
        "_all_reduce_sum_gradients",
        lambda _, pairs: calls.append(1) or pairs,
    )
    optimizer.apply([keras.ops.ones(1)], [weight])
    assert calls == [1]


def test_tfds_pickles_a_builder_as_its_original_state(tmp_path):
    import tensorflow_datasets as tfds

    import tfds_builders  # noqa: F401

    (tmp_path / "cateval/sst2").mkdir(parents=True)
    (tmp_path / "cateval/sst2/stsa.binary.test").write_text("0 dull\n1 fine\n")
    builder = tfds.builder("cateval/sst2", source=tmp_path, data_dir=tmp_path / "prepared")
    assert {"data_dir", "version"} <= builder._original_state.keys()
    assert pickle.loads(pickle.dumps(builder)).data_dir == builder.data_dir


def test_beam_tags_the_errors_that_it_wraps():
    beam = pytest.importorskip("apache_beam")
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    from tfds_builders.natcat_dumps.local_run import plain_errors

    with pytest.raises(ValueError) as raised, plain_errors(), beam.Pipeline(FnApiRunner()) as run:
        run | beam.Create(["x"]) | beam.Map(int)
    assert str(raised.value) == "invalid literal for int() with base 10: 'x'"


def test_openpyxl_keeps_a_cells_value_where_we_set_it():
    import openpyxl

    cell = openpyxl.Workbook().active["A1"]
    cell._value, cell.data_type = "=1+1", "s"
    assert (cell.value, cell.data_type) == ("=1+1", "s")
