"""Text to token ids."""

from collections.abc import Sequence

import tokenizers


class Tokenizer:
    """A backbone's WordPiece or byte-level BPE vocabulary. It adds no special tokens.

    Args:
        definition: the content of a Hugging Face `tokenizer.json`.
    """

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A typed "<s>" or "[SEP]" stays text.
        self.is_byte_level = isinstance(self._tokenizer.model, tokenizers.models.BPE)
        marks = ("<s>", "</s>") if self.is_byte_level else ("[CLS]", "[SEP]")
        self.start_id, self.end_id = map(self._tokenizer.token_to_id, marks)
        self.unknown_id = None if self.is_byte_level else self._tokenizer.token_to_id("[UNK]")

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]
