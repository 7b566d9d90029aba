"""Macro-F1 on a folder of tasks, by family, and apart for tasks whose labels were trained on.

python -m benchmarks.suites FOLDER e5-natcat/2 backbone:e5-natcat/1 [--json FILE]

`backbone:MODEL` is that dual encoder without its trained weights. Scores are cached, so a
stopped run resumes.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from natcat_tf import evaluation, zoo
from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.evaluation.results import Average
from natcat_tf.evaluation.suite_folder import folder_tasks
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.saving import save
from natcat_tf.system.cache import cache_dir
from natcat_tf.text.wording import plain_label
from natcat_tf.training import word_lists
from natcat_tf.training.tasks import read_written
from natcat_tf.zoo.handles import resolve

WRITTEN = Path(__file__).parents[1] / "data" / "written"


def seen_shares(tasks: list[evaluation.Task]) -> dict[str, float]:
    """How many of each task's labels are, word for word, in the written tasks or word lists."""
    known = {words for task in read_written(WRITTEN) for label in task.labels for words in label}
    known.update(word_lists.TONES, word_lists.CATCH_ALLS, word_lists.TOPIC_NAMES)
    return {t.name: float(np.mean([plain_label(n) in known for n in t.labels])) for t in tasks}


def load(handle: str, precision: str | None) -> Classifier:
    if not handle.startswith("backbone:"):
        return zoo.load(handle, precision=precision)
    stored = resolve(handle.removeprefix("backbone:"))
    head = {name: v for name, v in stored.arrays(WEIGHTS).items() if name.startswith("head.")}
    folder = cache_dir("benchmarks") / f"{stored.name}-backbone"
    save(stored.with_files({WEIGHTS: encode_arrays(head)}), folder)
    return zoo.load(folder, precision=precision)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--texts", type=int, default=300)
    parser.add_argument("--precision", choices=["float32", "int8"])
    parser.add_argument("--json", type=Path, help="adds each model's figures to this file")
    options = parser.parse_args()

    tasks = [t for t in folder_tasks(options.folder, sample=options.texts) if not t.multi_label]
    shares = seen_shares(tasks)
    seen = sum(shares[task.name] * len(task.labels) for task in tasks)
    print(f"{seen:.0f} of {sum(len(task.labels) for task in tasks)} labels were trained on")
    for handle in options.models:
        model = load(handle, options.precision)
        result = evaluation.evaluate(model, tasks, name=handle)
        averages = result.averages
        for name, wanted in (("seen", True), ("unseen", False)):
            chosen = [r for task, r in result.tasks.items() if (shares[task] >= 0.5) == wanted]
            averages |= {name: Average.of(chosen)} if chosen else {}
        print(handle, *(f"{n} ({len(a.tasks)}) {100 * a.score:.1f}" for n, a in averages.items()))
        if options.json:
            rows = json.loads(options.json.read_bytes()) if options.json.exists() else {}
            rows[handle] = {
                "texts": options.texts,
                "precision": model.stored.manifest.precision,
                "calibration_error": round(result.calibration_error or 0, 4),
                "tasks": {name: round(r.score, 4) for name, r in result.tasks.items()},
                "averages": {
                    name: np.round([average.score, *average.interval], 4).tolist()
                    for name, average in averages.items()
                },
            }
            options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
