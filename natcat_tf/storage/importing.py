"""A Hugging Face two-class sequence classifier, as the NatCat authors published, as a scorer."""

from pathlib import Path

import msgspec
import numpy as np
import safetensors
import tokenizers
from tokenizers import models, normalizers, piece_normalizers, pre_tokenizers

from natcat_tf.backbones.family import ARRAYS, CONFIG, TOKENIZER, Family
from natcat_tf.backbones.registry import read_family
from natcat_tf.models.binary_scorer import BinaryScorerConfig
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.storage.saving import write_model
from natcat_tf.text.tokenizer import WORD_PATTERN

PICKLE = "pytorch_model.bin"
OPTIONS = "tokenizer_config.json"
SOURCE_FILES = (CONFIG, ARRAYS, TOKENIZER, OPTIONS, "vocab.txt", "vocab.json", "merges.txt")
CONVERT = (
    'python -c "import torch, safetensors.torch as s; '
    f"s.save_file(torch.load('{PICKLE}', 'cpu', weights_only=True), '{ARRAYS}')\""
)


class _TokenizerOptions(msgspec.Struct):
    do_lower_case: bool | None = None
    strip_accents: bool | None = None
    tokenize_chinese_chars: bool = True
    add_prefix_space: bool = False


def is_checkpoint(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and any((folder / n).is_file() for n in (ARRAYS, PICKLE))


def import_checkpoint(checkpoint: Path, path: Path) -> None:
    """Saves at `path` a model whose logit is the checkpoint's logit 1 minus its logit 0.

    Of a DeBERTa with a class named "entailment", it is that class's logit minus the other's.
    """
    family = read_family(checkpoint)
    if not (checkpoint / ARRAYS).is_file():
        raise ValueError(
            f"Expected {ARRAYS} in {checkpoint}, because a pickle can run code. Received only "
            f"{PICKLE}. Convert it in that folder, with PyTorch 2.6 or newer: {CONVERT}"
        )
    manifest = Manifest(
        name=checkpoint.resolve().name,
        description=f"An imported Hugging Face {family.title} sequence classifier.",
        network=BinaryScorerConfig(
            layout="pair" if family.entailment_class is None else "entailment"
        ),
        backbone=None,
    )
    files: dict[str, Path | bytes] = {
        WEIGHTS: encode_arrays(read_head(checkpoint / ARRAYS, family)),
        f"backbone/{CONFIG}": checkpoint / CONFIG,
        f"backbone/{ARRAYS}": checkpoint / ARRAYS,
        f"backbone/{TOKENIZER}": _tokenizer(checkpoint, family).encode(),
    }
    write_model(path, manifest, files)


def read_head(path: Path, family: Family) -> dict[str, np.ndarray]:
    """A binary scorer's trained weights."""
    expected = "Expected a sequence classifier with two classes"
    if not family.classifier_layers:
        raise ValueError(f"{expected} of a family that can be imported. Received: {family.title}")
    try:
        with safetensors.safe_open(path, framework="np") as arrays:
            pool_weight, pool_bias, weight, bias = (
                arrays.get_tensor(f"{layer}.{part}").astype("float32")
                for layer in family.classifier_layers
                for part in ("weight", "bias")
            )
    except safetensors.SafetensorError as error:
        raise ValueError(f"{expected}. Received {path}: {error}") from error
    if bias.shape != (2,):
        raise ValueError(f"{expected}. Received {bias.size} in {path}.")
    yes, no = (0, 1) if family.entailment_class == 0 else (1, 0)
    return {
        "head.pool_kernel": pool_weight.T,
        "head.pool_bias": pool_bias,
        "head.kernel": (weight[yes] - weight[no])[:, None],
        "head.bias": bias[yes] - bias[no],
    }


def _tokenizer(folder: Path, family: Family) -> str:
    """The content of a `tokenizer.json`, which transformers did not write before version 4."""
    word_pieces = bool(family.special_tokens.unknown)  # Bytes can spell any word.
    names = ["vocab.txt"] if word_pieces else ["vocab.json", "merges.txt"]
    try:
        if (folder / TOKENIZER).is_file():
            tokenizers.Tokenizer.from_file(folder / TOKENIZER).compile()
            return (folder / TOKENIZER).read_text(encoding="utf-8")
        settings = (folder / OPTIONS).read_bytes() if (folder / OPTIONS).is_file() else b"{}"
        options = msgspec.json.decode(settings, type=_TokenizerOptions)
        spec = (_word_pieces if word_pieces else _byte_pairs)(folder, options)
        spec.compile()
    except (OSError, ValueError) as error:
        raise ValueError(
            f"Expected {TOKENIZER}, or {' and '.join(names)}, in {folder}. Received: {error}"
        ) from error
    return spec.to_str()


def _word_pieces(folder: Path, options: _TokenizerOptions) -> tokenizers.Tokenizer:
    spec = tokenizers.Tokenizer(models.WordPiece(folder / "vocab.txt"))
    spec.normalizer = normalizers.BertNormalizer(
        lowercase=options.do_lower_case is not False,
        strip_accents=options.strip_accents,
        handle_chinese_chars=options.tokenize_chinese_chars,
    )
    spec.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return spec


def _byte_pairs(folder: Path, options: _TokenizerOptions) -> tokenizers.Tokenizer:
    model = models.BPE(folder / "vocab.json", folder / "merges.txt", byte_level=True)
    spec = tokenizers.Tokenizer(model)
    # The authors trained RoBERTa with do_lower_case, which transformers 3 obeyed.
    spec.normalizer = normalizers.Lowercase() if options.do_lower_case else None
    spec.piece_normalizer = piece_normalizers.PrefixSpace() if options.add_prefix_space else None
    spec.pre_tokenizer = pre_tokenizers.Split(tokenizers.Regex(WORD_PATTERN))
    return spec
