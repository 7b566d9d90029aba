"""Small random sequence classifiers, laid out as transformers 3.1 saved them."""

import json

import numpy as np
import safetensors.numpy
import tiny_models


def write_checkpoint(folder, family, classes=2):
    tiny_models.write_backbone(folder, family)
    model = json.loads(tiny_models.tokenizer_definition(family))["model"]
    if family == "bert":
        files = {"vocab.txt": "\n".join(sorted(model["vocab"], key=model["vocab"].get))}
    else:
        merges = ["#version: 0.2", *map(" ".join, model["merges"])]
        files = {"vocab.json": json.dumps(model["vocab"]), "merges.txt": "\n".join(merges)}
    for name, content in files.items():
        (folder / name).write_text(content + "\n", encoding="utf-8")
    (folder / "tokenizer.json").unlink()
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    layers = {"classifier": classes}
    if family == "roberta":
        layers = {"classifier.dense": tiny_models.HIDDEN, "classifier.out_proj": classes}
    random = np.random.default_rng(2)
    for name, units in layers.items():
        for part, shape in {"weight": (units, tiny_models.HIDDEN), "bias": units}.items():
            weights[f"{name}.{part}"] = random.normal(0, 0.3, shape).astype("float32")
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder
