"""Small random backbones in Hugging Face's layout, and models on top of them."""

import json
import string
from pathlib import Path

import numpy as np
import safetensors.numpy

HIDDEN, INNER, LAYERS, HEADS = 32, 48, 2, 4
# XLM-R's is its config's, and here so large that any other would show.
EPSILONS = {"bert": 1e-12, "roberta": 1e-5, "xlm-roberta": 1e-2}
CORPUS = [
    "oil prices rise and the markets fall as the bank reports a loss",
    "the team won the football match and the coach praised the players",
    "a new computer chip makes phone software run faster",
    "sports business science technology world news card arrival refund billing bug query:",
    "I love this film but my friend hated the café",
    " ".join(string.ascii_lowercase + string.digits + string.punctuation + "日本語"),
    " ".join("x" + letter for letter in string.ascii_lowercase + string.digits),
]
CATEGORIES = ["sports", "business", "science", "oil prices", "football", "film", "phone", "bank"]


def tokenizer_definition(family):
    """A vocabulary of `CORPUS`, as tokenizers 0.x wrote them and the Hub still has them."""
    return (Path(__file__).parent / f"tiny_tokenizers/{family}.json").read_text(encoding="utf-8")


def write_tokenizer(folder, family):
    """Gives the size of its vocabulary."""
    definition = tokenizer_definition(family)
    (folder / "tokenizer.json").write_text(definition, encoding="utf-8")
    return len(json.loads(definition)["model"]["vocab"])


def write_backbone(folder, family):
    folder.mkdir(parents=True)
    prefix = "" if family == "xlm-roberta" else f"{family}."  # As sentence encoders are saved.
    config = {
        "model_type": family,
        "vocab_size": write_tokenizer(folder, family),
        "hidden_size": HIDDEN,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "hidden_dropout_prob": 0.1,
        "layer_norm_eps": EPSILONS[family],
        "max_position_embeddings": 512 if family == "bert" else 514,
        "type_vocab_size": 2 if family == "bert" else 1,
        "pad_token_id": 0 if family == "bert" else 1,
    }
    (folder / "config.json").write_text(json.dumps(config))
    random, weights = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0, bias=True):
        weights[f"{prefix}{name}.weight"] = random.normal(mean, 0.2, shape).astype("float32")
        if bias:
            weights[f"{prefix}{name}.bias"] = random.normal(0, 0.1, shape[0]).astype("float32")

    add("embeddings.word_embeddings", config["vocab_size"], HIDDEN, bias=False)
    add("embeddings.position_embeddings", config["max_position_embeddings"], HIDDEN, bias=False)
    add("embeddings.token_type_embeddings", config["type_vocab_size"], HIDDEN, bias=False)
    add("embeddings.LayerNorm", HIDDEN, mean=1)
    add("pooler.dense", HIDDEN, HIDDEN)
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{name}", HIDDEN, HIDDEN)
        add(f"{layer}.attention.output.LayerNorm", HIDDEN, mean=1)
        add(f"{layer}.intermediate.dense", INNER, HIDDEN)
        add(f"{layer}.output.dense", HIDDEN, INNER)
        add(f"{layer}.output.LayerNorm", HIDDEN, mean=1)
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


def write_tiny_model(folder, backbone, kind):
    """`kind` is "dual", "one_pass" or "pair"."""
    from natcat_tf.models.binary_scorer import BinaryScorerConfig
    from natcat_tf.models.dual_encoder import DualEncoderConfig
    from natcat_tf.storage import manifest, names
    from natcat_tf.storage.arrays import encode_arrays
    from natcat_tf.storage.saving import write_model

    if kind == "dual":
        config = DualEncoderConfig(text_prompt="query:", label_prompt="query:", scale=20)
    else:
        config = BinaryScorerConfig(layout=kind)
    network = config.build(backbone)
    network.encoder.add_lora(2, seed=0)
    random = np.random.default_rng(1)
    weights = {
        name: value + random.normal(0, 0.1 * bool(value.ndim), value.shape).astype("float32")
        for name, value in network.trained_weights().items()
    }
    files = {f"backbone/{file.name}": file for file in backbone.iterdir()}
    files[names.WEIGHTS] = encode_arrays(weights)
    if kind == "dual":
        files[names.CATEGORIES] = "".join(f"{name}\t3\n" for name in CATEGORIES).encode()
    described = manifest.Manifest(
        name=folder.name,
        network=config,
        backbone=None,
        calibration=manifest.Calibration(slope=0.8, bias=0.1, temperature=0.7),
    )
    write_model(folder, described, files)
    return folder
