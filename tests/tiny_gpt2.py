"""A small random GPT-2 in Hugging Face's layout."""

import json

import numpy as np
import safetensors.numpy
from tiny_models import HEADS, HIDDEN, LAYERS, write_tokenizer


def write_gpt2(folder):
    folder.mkdir()
    config = {
        "model_type": "gpt2",
        "vocab_size": write_tokenizer(folder, "roberta"),
        "n_embd": HIDDEN,
        "n_head": HEADS,
        "n_layer": LAYERS,
        "n_positions": 400,
        "resid_pdrop": 0.1,
        "eos_token_id": 2,
    }
    (folder / "config.json").write_text(json.dumps(config))
    random, weights = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0):
        weights[f"{name}.weight"] = random.normal(mean, 0.15, shape).astype("float32")
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[-1]).astype("float32")

    add("wte", config["vocab_size"], HIDDEN)
    add("wpe", config["n_positions"], HIDDEN)
    add("ln_f", HIDDEN, mean=1)
    for layer in range(LAYERS):
        add(f"h.{layer}.ln_1", HIDDEN, mean=1)
        add(f"h.{layer}.ln_2", HIDDEN, mean=1)
        add(f"h.{layer}.attn.c_attn", HIDDEN, 3 * HIDDEN)
        add(f"h.{layer}.attn.c_proj", HIDDEN, HIDDEN)
        add(f"h.{layer}.mlp.c_fc", HIDDEN, 4 * HIDDEN)
        add(f"h.{layer}.mlp.c_proj", 4 * HIDDEN, HIDDEN)
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder
