"""A small random DeBERTa-v3 that judges entailment, in Hugging Face's layout."""

import json

import numpy as np
import safetensors.numpy
from tiny_models import CORPUS, HEADS, HIDDEN, INNER, LAYERS

BUCKETS = 8  # So few that even a short text has distances that share one.


def write_tokenizer(folder):
    """A unigram vocabulary of the words and characters of `CORPUS`. Gives its size."""
    special, corpus = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"], " ".join(CORPUS)
    pieces = sorted({f"▁{word}" for word in corpus.split()} | set(corpus.replace(" ", "▁")))
    vocabulary = [[piece, 0.0] for piece in special]
    vocabulary += [[piece, -5 - number / 1_000] for number, piece in enumerate(pieces)]
    options = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    definition = {
        "version": "1.0",
        "added_tokens": [
            {"id": number, "content": token, "special": True, **options}
            for number, token in enumerate(special)
        ],
        "normalizer": None,
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "model": {"type": "Unigram", "unk_id": 3, "vocab": vocabulary},
    }
    (folder / "tokenizer.json").write_text(json.dumps(definition))
    return len(vocabulary)


def write_deberta(folder, **changes):
    folder.mkdir(parents=True)
    config = {
        "model_type": "deberta-v2",
        "vocab_size": write_tokenizer(folder),
        "hidden_size": HIDDEN,
        "pooler_hidden_size": HIDDEN,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "position_buckets": BUCKETS,
        "norm_rel_ebd": "layer_norm",
        "pos_att_type": ["p2c", "c2p"],
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "id2label": {"0": "entailment", "1": "not_entailment"},
        "label2id": {"entailment": 0, "not_entailment": 1},
    }
    (folder / "config.json").write_text(json.dumps(config | changes))
    random, weights = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0, bias=True):
        weights[f"{name}.weight"] = random.normal(mean, 0.25, shape).astype("float16")
        if bias:
            weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0]).astype("float16")

    add("deberta.embeddings.word_embeddings", config["vocab_size"], HIDDEN, bias=False)
    add("deberta.embeddings.LayerNorm", HIDDEN, mean=1)
    add("deberta.encoder.rel_embeddings", 2 * BUCKETS, HIDDEN, bias=False)
    add("deberta.encoder.LayerNorm", HIDDEN, mean=1)
    for layer in (f"deberta.encoder.layer.{index}" for index in range(LAYERS)):
        for name in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            add(f"{layer}.attention.{name}", HIDDEN, HIDDEN)
        add(f"{layer}.attention.output.LayerNorm", HIDDEN, mean=1)
        add(f"{layer}.intermediate.dense", INNER, HIDDEN)
        add(f"{layer}.output.dense", HIDDEN, INNER)
        add(f"{layer}.output.LayerNorm", HIDDEN, mean=1)
    add("pooler.dense", HIDDEN, HIDDEN)
    add("classifier", 2, HIDDEN)
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder
