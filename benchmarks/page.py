"""Times `natcat ui` in Chromium, from a key press to the updated page, on a large encoded file.

python -m benchmarks.page [MODEL] [--rows 50000] [--answers 60]

To save time, only `--encoded` texts are encoded. Each row gets a blend of two of their vectors.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.workload import BASE, read_workload
from natcat_tf import zoo
from natcat_tf.server.ui.app import create_app
from natcat_tf.server.ui.encoder import Encoder
from natcat_tf.server.ui.job_store import JobStore, id_of
from natcat_tf.server.ui.workspace import Workspace
from tests import chromium
from tests.live_server import running

LABELS = ["world", "sports", "business", "science", "film", "music", "travel", "food", "art", "law"]

# Gives the seconds from the next key press until an element has been drawn anew.
STOPWATCH = """selector => { window.seconds = new Promise((resolve) => {
  addEventListener("keydown", ({ timeStamp }) => new MutationObserver(() =>
    requestAnimationFrame(() => resolve((performance.now() - timeStamp) / 1000))
  ).observe(document.querySelector(selector), { childList: true }), { once: true, capture: true });
}); }"""


def blend_vectors(vectors: np.ndarray) -> None:
    random = np.random.default_rng(0)

    def blended(encoder: Encoder, rows: list[int]) -> None:
        main, other = vectors[random.integers(len(vectors), size=(2, len(rows)))]
        mixed = main + 0.3 * other
        values, *flags = encoder._features
        values[rows] = mixed / np.linalg.norm(mixed, axis=1, keepdims=True)
        for flag in flags:
            flag[rows] = False
        encoder.done += len(rows)

    Encoder._encode = blended


def timed(page, key: str, selector: str) -> float:
    time.sleep(0.3)  # For the last change's other requests, as a person would read the row.
    page.evaluate(STOPWATCH, selector)
    page.keyboard.press(key)
    return page.evaluate("seconds")


def report(what: str, seconds: list[float]) -> None:
    median = statistics.median(seconds)
    print(f"{what}: median {median:.2f} s, slowest {max(seconds):.2f} s of {len(seconds)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="e5-natcat")
    parser.add_argument("--precision", choices=["float32", "int8"])
    parser.add_argument("--texts", type=Path, help="one a line; by default, `make bench`'s")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--encoded", type=int, default=300)
    parser.add_argument("--answers", type=int, default=60)
    options = parser.parse_args()

    if options.texts:
        texts = options.texts.read_text().splitlines()
    else:
        from benchmarks.gathering import gather

        gather()
        texts = read_workload().texts[BASE.texts].strings
    model = zoo.load(options.model, precision=options.precision)
    blend_vectors(model.embed(texts[: options.encoded]))
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"{' '.join(texts[n % len(texts)].split())} {n}\n" for n in range(options.rows))
        (file := Path(folder, "rows.txt")).write_text("".join(lines))
        space = Workspace(model, JobStore(Path(folder)))
        space.open(id_of(file), file)
        with running(create_app(space, "token")) as client, chromium.launched() as browser:
            page = browser.new_page()
            page.set_default_timeout(180_000)
            page.goto(f"{client.base_url}#token=token")
            page.locator("tbody tr").first.wait_for()
            page.locator("#encoding").wait_for(state="hidden")
            for name in LABELS:
                page.fill("#add-label input", name)
                timed(page, "Enter", "tbody")

            page.click("#tab-review")
            keys = [str(1 + n % 9) for n in range(options.answers)]
            report("An answer", [timed(page, key, "#question h2") for key in keys])

            page.click("#tab-rows")
            seconds = []
            for name in LABELS:
                page.get_by_label(f"Edit {name}").click()
                page.fill("#reword input", f"{name} news")
                seconds.append(timed(page, "Enter", "tbody"))
            report("A changed label", seconds)


if __name__ == "__main__":
    main()
