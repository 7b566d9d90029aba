"""Classifies each line of some text files with Apache Beam, and writes JSON Lines.

    python examples/beam_classify.py "reviews/*.txt" out/labelled --label praise --label complaint

Beam's own options, such as --runner, may follow. With none, it runs in this process.
"""

import argparse
import json
from typing import cast

import apache_beam as beam
from apache_beam.ml.inference.base import PredictionResult, RunInference
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from natcat_tf.beam import ClassifierHandler
from natcat_tf.prediction import Prediction


def as_json(result: PredictionResult) -> str:
    answer = cast(Prediction, result.inference)
    return json.dumps({"text": result.example, "label": answer.label, "score": answer.score})


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="a pattern for UTF-8 files with one text a line")
    parser.add_argument("output", help="what the output shards' names start with")
    parser.add_argument("--model", default="e5-natcat")
    parser.add_argument("--label", action="append", help="repeat it for each label")
    arguments, beam_flags = parser.parse_known_args(argv)

    handler = ClassifierHandler(arguments.model, arguments.label)
    options = PipelineOptions(beam_flags)
    # Beam's default local runner would first download a program.
    runner = options.view_as(StandardOptions).runner or "FnApiRunner"
    with beam.Pipeline(runner, options) as pipeline:
        (
            pipeline
            | beam.io.ReadFromText(arguments.input)
            | RunInference(handler)
            | beam.Map(as_json)
            | beam.io.WriteToText(arguments.output, file_name_suffix=".jsonl")
        )


if __name__ == "__main__":
    main()
