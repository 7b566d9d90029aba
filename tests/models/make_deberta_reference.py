"""Records what transformers' DeBERTa gives. Run it where PyTorch and transformers are installed:

PYTHONPATH=tests .venv/peers/bin/python tests/models/make_deberta_reference.py
"""

import json
import tempfile
from pathlib import Path

import huggingface_hub
import tiny_deberta
import tokenizers
import torch
import transformers

REPOSITORY = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
REVISION = "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
TEXTS = [
    "The team won the football match in extra time.",
    "Oil prices rise, and the bank reports a $3.5bn loss!",
    "no",
    # Over 128 tokens, where distances begin to share an embedding.
    "My friend hated the café, but I love this film and its music. " * 11 + "The coach left.",
]
LABELS = ["sports", "this text is about money and business"]
SPELLINGS = [
    "Naïve Zoë ordered a ﬁne crème brûlée… for ½ price",
    "ＦＵＬＬ width, 日本語 and Привет",
    "don't e-mail me@example.org (ever) 🙂🙂",
    "a snowman ☃ and the unknown 𓀀𓀁 sign",
    "e\u0301 is composed, x² is not x2",
]


def logits(folder, encode):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32
    ).eval()

    def logit(text, label):
        with torch.no_grad():
            yes, no = model(torch.tensor([encode(text, label)])).logits[0].tolist()
        return round(yes - no, 5)

    return [[logit(text, label) for label in LABELS] for text in TEXTS]


def tiny():
    with tempfile.TemporaryDirectory() as scratch:
        folder = tiny_deberta.write_deberta(Path(scratch, "tiny"))
        words = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        start, end = map(words.token_to_id, ("[CLS]", "[SEP]"))

        def encode(*pair):
            text, label = (words.encode(each, add_special_tokens=False).ids for each in pair)
            return [start, *text, end, *label, end]

        return {"logits": logits(folder, encode)}


def real():
    folder = huggingface_hub.snapshot_download(REPOSITORY, revision=REVISION, allow_patterns=FILES)
    words = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
    return {
        "repository": REPOSITORY,
        "revision": REVISION,
        "token_ids": {t: words.encode(t, add_special_tokens=False).ids for t in TEXTS + SPELLINGS},
        "logits": logits(folder, lambda text, label: words.encode(text, label).ids),
    }


if __name__ == "__main__":
    versions = {each.__name__: each.__version__ for each in (transformers, tokenizers, torch)}
    record = {"made_by": versions, "texts": TEXTS, "labels": LABELS, "tiny": tiny(), "real": real()}
    Path(__file__).with_name("deberta_reference.json").write_text(json.dumps(record) + "\n")
