"""Trains a recipe in this process: run_on_devices.py RECIPE OUTPUT DEVICES [STEP_TO_DIE_AT]."""

import os
import signal
import sys
from pathlib import Path

import tensorflow as tf

from natcat_tf.training.loop import Trainer
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.run import train

recipe, output, devices, *last_step = sys.argv[1:]
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0],
    [tf.config.LogicalDeviceConfiguration()] * int(devices),
)
step = Trainer.step


def step_or_die(trainer, number):
    if [str(number)] == last_step:
        os.kill(os.getpid(), signal.SIGKILL)
    return step(trainer, number)


Trainer.step = step_or_die
train(read_recipe(recipe), Path(output))
