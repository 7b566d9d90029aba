"""With a stand-in for nvidia-smi, and for TensorFlow's list of devices."""

import os
from unittest import mock

import pytest

from natcat_tf.system import gpu

prepare_gpu = gpu.prepare_gpu.__wrapped__


@pytest.fixture
def config(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Made Up (UUID: GPU-0)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    import tensorflow as tf

    config = mock.create_autospec(tf.config)
    monkeypatch.setattr(gpu, "tf", mock.Mock(config=config))
    return config


def test_a_gpu_is_shared_and_computes_in_full_float32(config):
    config.list_physical_devices.return_value = config.get_visible_devices.return_value = ["one"]
    assert prepare_gpu()
    config.experimental.set_memory_growth.assert_called_once_with("one", True)
    config.experimental.enable_tensor_float_32_execution.assert_called_once_with(False)
    config.experimental.set_memory_growth.side_effect = RuntimeError("already initialized")
    assert prepare_gpu()


def test_one_that_tensorflow_cannot_use_is_named_unless_it_was_hidden(config, caplog, monkeypatch):
    config.list_physical_devices.return_value = []
    assert not prepare_gpu()
    assert "natcat-tf[gpu]" in caplog.text
    caplog.clear()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert not prepare_gpu()
    assert not caplog.text
