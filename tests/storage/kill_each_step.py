"""Kills a save before its first file operation, then its second, and so on until one finishes.

Prints the name of the model that each leaves, and how many models there are after the next save.
"""

import itertools
import json
import os
import sys
from pathlib import Path

from natcat_tf.models.binary_scorer import BinaryScorerConfig
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.names import OWN_BACKBONE, WEIGHTS
from natcat_tf.storage.saving import write_model
from natcat_tf.system import replacing
from natcat_tf.zoo.handles import resolve


def save(path, name):
    manifest = Manifest(name=name, network=BinaryScorerConfig(), backbone=None)
    write_model(path, manifest, dict.fromkeys([WEIGHTS, *OWN_BACKBONE], name.encode()))


def save_until(step, path):
    """Whether the save finished."""
    if os.fork() == 0:
        steps = itertools.count()
        sys.addaudithook(lambda *_: next(steps) == step and os._exit(9))
        save(path, "new")
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.wait()[1])
    assert code in (0, 9)
    return code == 0


def main(root, can_swap):
    if not can_swap:
        replacing._exchange = lambda *_: False
    os.fsync = lambda _: None  # A killed process loses nothing that it wrote.
    for step in itertools.count():
        path = root / str(step) / "model"
        save(path, "old")
        finished = save_until(step, path)
        left = resolve(path).manifest.name
        save(path, "next")
        print(json.dumps([left, len(list(path.parent.rglob(WEIGHTS)))]), flush=True)
        if finished:
            return


if __name__ == "__main__":
    main(Path(sys.argv[1]), can_swap=sys.argv[2] == "True")
