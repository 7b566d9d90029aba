import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from natcat_tf.training import checkpoints
from natcat_tf.training.loop import Trainer
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.run import train


def start(recipe, output, *arguments, **environment):
    script = Path(__file__).with_name("run_on_devices.py")
    return subprocess.Popen(
        [sys.executable, script, recipe, output, *map(str, arguments)],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""} | environment,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        _, log = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == 0, log
    return log


def weights(folder):
    arrays = safetensors.numpy.load_file(folder / "weights.safetensors")
    return np.concatenate([arrays[name].ravel() for name in sorted(arrays) if ".up" in name])


def trained_here(recipe, folder):
    train(read_recipe(recipe), folder)
    assert np.abs(weights(folder)).mean() > 0.005  # They start at zero.
    return weights(folder)


def test_two_logical_devices_give_one_devices_update(write_recipe, tmp_path):
    recipe = write_recipe("dual", softmax_loss=1)
    two = start(recipe, tmp_path / "two", 2)
    expected = trained_here(recipe, tmp_path / "one")
    assert "MirroredStrategy" in finish(two)
    np.testing.assert_allclose(weights(tmp_path / "two"), expected, atol=2e-4)


def test_two_workers_give_one_devices_update(write_recipe, tmp_path):
    recipe = write_recipe("one_pass")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{free.getsockname()[1]}" for free in (a, b)]}
    workers = [
        start(
            recipe,
            tmp_path / "two",
            1,
            TF_CONFIG=json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}),
        )
        for index in range(2)
    ]
    try:
        expected = trained_here(recipe, tmp_path / "one")
        assert all("MultiWorkerMirroredStrategy" in finish(worker) for worker in workers)
    finally:
        for worker in workers:
            worker.kill()
    np.testing.assert_allclose(weights(tmp_path / "two"), expected, atol=2e-4)


def test_accumulation_gives_the_whole_batchs_update(write_recipe, tmp_path):
    whole = trained_here(write_recipe("pair"), tmp_path / "whole")
    parts = trained_here(write_recipe("pair", accumulation=4), tmp_path / "parts")
    np.testing.assert_allclose(parts, whole, atol=2e-4)


def test_a_killed_run_resumes_to_the_same_weights(write_recipe, tmp_path, monkeypatch):
    recipe = write_recipe("dual", dropout=0.1, checkpoint_every=4, catch_all=0.2)
    killed = start(recipe, tmp_path / "resumed", 1, 6)
    expected = trained_here(recipe, tmp_path / "unbroken")
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "resumed").exists()

    steps, step = [], Trainer.step
    monkeypatch.setattr(Trainer, "step", lambda *args: steps.append(args[1]) or step(*args))
    np.testing.assert_array_equal(trained_here(recipe, tmp_path / "resumed"), expected)
    assert steps == list(range(4, 12))


@pytest.mark.parametrize("kind", ["dual", "one_pass"])
def test_mixed_float16_steps_are_finite_and_follow_float32(write_recipe, tmp_path, kind):
    half = trained_here(write_recipe(kind, precision="mixed_float16"), tmp_path / "half")
    full = trained_here(write_recipe(kind), tmp_path / "full")
    assert np.isfinite(half).all()
    assert np.corrcoef(half, full)[0, 1] > 0.95


def test_a_run_has_a_checkpoint_early_and_on_sigterm(write_recipe, tmp_path, monkeypatch):
    recipe, saved, heard = write_recipe(checkpoint_every=1000), [], []
    step, save = Trainer.step, checkpoints.save

    def terminated_at_5(trainer, number):
        if number == 5:
            signal.raise_signal(signal.SIGTERM)
        return step(trainer, number)

    monkeypatch.setattr(Trainer, "step", terminated_at_5)
    monkeypatch.setattr(checkpoints, "save", lambda *given: saved.append(given[-1]) or save(*given))
    previous = signal.signal(signal.SIGTERM, lambda *_: heard.append(list(saved)))
    try:
        with pytest.raises(SystemExit, match="143"):
            trained_here(recipe, tmp_path / "model")
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert heard == [[1, 6]]
    assert not (tmp_path / "model").exists()
