"""Records what Hugging Face computes, so that test_parity.py needs no PyTorch.

In an environment with torch and transformers:

    PYTHONPATH=tests python tests/models/make_reference.py
"""

import json
import tempfile
from pathlib import Path

import tiny_checkpoints
import torch
import transformers

BACKBONES = {
    "bert": ("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594"),
    "e5": ("intfloat/e5-base-v2", "f52bf8ec8c7124536f0efb74aca902b2995e5bcd"),
    "roberta": ("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"),
}
AWKWARD_TEXTS = [
    "Oil tops $50 a barrel; it's up 3.5%, isn't it?",
    "Café naïve Ångström İstanbul STRASSE straße cafe\u0301 Tiếng Việt",
    "great 😀👍🏽 family 👨\u200d👩\u200d👧 flag 🇫🇷 heart ❤\ufe0f",
    "日本語のテキスト、中文文本。한국어 ｆｕｌｌ ﬁne",
    "Привет, κόσμος ΟΔΟΣ مرحبا שלום नमस्ते",
    "  two  spaces\ttab\nline\r\nno\u00a0break\u2003em\u3000wide\u200bzero\u2028sep  ",
    "null\x00 bell\x07 soft\u00adhyphen \ufffd \ufeffmark",
    "[CLS] [SEP] [MASK] [PAD] [UNK] <s> </s> <mask> <pad> <unk>",
    "x" * 120,
    "",
]
TEXTS = [
    "Oil prices rise and the markets fall as the bank reports a loss.",
    "I love this café 😀",
    "the team won [SEP] the </s> match <pad> [PAD]",
]
LABELS = ["sports", "science technology", "oil </s> [sep] news"]
SAMPLED_UNITS = 8  # Of each token's state, evenly spread.


def ids(tokenizer, text):
    return tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]


def rounded(tensor):
    return tensor.double().round(decimals=5).tolist()


def encoded(tokenizer, encoder):
    records = []
    for text in TEXTS:
        inputs = tokenizer(text, split_special_tokens=True, return_tensors="pt")
        states = encoder(**inputs).last_hidden_state[0]
        sample = states[:, :: states.shape[1] // SAMPLED_UNITS]
        records.append({"ids": inputs["input_ids"][0].tolist(), "states": rounded(sample)})
    return records


def pair_logits(tokenizer, classifier, text):
    inputs = tokenizer(
        LABELS, [text] * len(LABELS), padding=True, split_special_tokens=True, return_tensors="pt"
    )
    logits = classifier(**inputs).logits
    return rounded(logits[:, 1] - logits[:, 0])


def record_backbone(repository, revision):
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository, revision=revision)
    encoder = transformers.AutoModel.from_pretrained(repository, revision=revision)
    return {
        "repository": repository,
        "revision": revision,
        "token_ids": {text: ids(tokenizer, text) for text in AWKWARD_TEXTS},
        "encoded": encoded(tokenizer, encoder),
    }


def record_tiny(family):
    with tempfile.TemporaryDirectory() as scratch:
        folder = tiny_checkpoints.write_checkpoint(Path(scratch) / family, family)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        classifier = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        return {
            "encoded": encoded(tokenizer, classifier.base_model),
            "logits": [pair_logits(tokenizer, classifier, text) for text in TEXTS],
        }


if __name__ == "__main__":
    with torch.no_grad():
        reference = {
            "made_with": f"transformers {transformers.__version__}, torch {torch.__version__}",
            "texts": TEXTS,
            "labels": LABELS,
            "real": {name: record_backbone(*pinned) for name, pinned in BACKBONES.items()},
            "tiny": {family: record_tiny(family) for family in ("bert", "roberta")},
        }
    Path(__file__).with_name("reference.json").write_text(json.dumps(reference) + "\n")
