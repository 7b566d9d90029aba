"""Records what Hugging Face computes for XLM-R, so that test_xlmr.py needs no PyTorch.

In an environment with torch, transformers and sentencepiece:

    PYTHONPATH=tests python tests/models/make_xlmr_reference.py
"""

import json
import tempfile
from pathlib import Path

import huggingface_hub
import sentencepiece
import tiny_models
import torch
import transformers
from make_reference import AWKWARD_TEXTS, ids, rounded
from many_languages import SENTENCES

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
SAMPLED_UNITS = 32  # Of each unit vector, evenly spread.


def record(folder):
    tokenizer = transformers.TokenizersBackend(tokenizer_file=str(folder / "tokenizer.json"))
    encoder = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    vectors = []
    for text in SENTENCES.values():
        mean = encoder(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
        vectors.append(rounded((mean / mean.norm())[:: len(mean) // SAMPLED_UNITS]))
    return {"ids": [ids(tokenizer, text) for text in SENTENCES.values()], "vectors": vectors}


def awkward_ids(folder):
    """By the backbone's own SentencePiece file, in which a typed "<s>" is text."""
    model = sentencepiece.SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))
    # XLM-R puts <pad> among the first ids, and <unk> after them.
    return {text: [i + 1 if i else 3 for i in model.encode(text)] for text in AWKWARD_TEXTS}


if __name__ == "__main__":
    for name in ("config.json", "model.safetensors", "tokenizer.json", "sentencepiece.bpe.model"):
        real = Path(huggingface_hub.hf_hub_download(REPOSITORY, name, revision=REVISION)).parent
    with torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        reference = {
            "made_with": f"transformers {transformers.__version__}, torch {torch.__version__}",
            "repository": REPOSITORY,
            "revision": REVISION,
            "real": record(real) | {"awkward_ids": awkward_ids(real)},
            "tiny": record(tiny_models.write_backbone(Path(scratch) / "tiny", "xlm-roberta")),
        }
    Path(__file__).with_name("xlmr_reference.json").write_text(json.dumps(reference) + "\n")
