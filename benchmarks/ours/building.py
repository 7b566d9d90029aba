"""Builds a dataset from its files, and prints how long that took without the imports."""

import json
import sys
import tempfile

import tensorflow  # noqa: F401  TFDS would import it in the timed part.

import tfds_builders
from benchmarks.timing import seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        builder = tfds_builders.builder(sys.argv[1], data_dir=folder)
        took = seconds(builder.download_and_prepare)
        print(json.dumps({"seconds": took, "rows": builder.info.splits.total_num_examples}))


if __name__ == "__main__":
    main()
