"""What a model reads of a text and of a label.

The patterns mean the same to Python and to RE2, so that an exported graph applies them too.
"""

import re

MAX_TEXT_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 2_000
WHITE_SPACE = "[\x00-\x20\x7f\x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]+"

# Only joints between words become spaces, so "C++", "A-", ".NET", "1-2" and "iPhone" survive.
LABEL_RULES = (
    (r"_", " "),
    (r"([a-z]{2})([A-Z])", r"\1 \2"),
    (r"([A-Z]{2})([A-Z][a-z]{2})", r"\1 \2"),
    (r"([A-Za-z])[-/]([A-Za-z])", r"\1 \2"),
    (r"([A-Za-z]{2})\.([A-Za-z]{2})", r"\1 \2"),
)

_WHITE_SPACE = re.compile(WHITE_SPACE)


def plain_text(text: str) -> str:
    """Valid Unicode with single spaces, so that line endings and indents change nothing."""
    return _WHITE_SPACE.sub(" ", text.encode(errors="replace").decode()).strip(" ")


def plain_label(label: str) -> str:
    """`card_arrival`, `CardArrival` and `CARD-ARRIVAL` all give `card arrival`."""
    for pattern, replacement in LABEL_RULES:
        label = re.sub(pattern, replacement, label)
    return plain_text(label).lower()
