"""A unigram vocabulary, run by SentencePiece itself.

`tokenizers` would take several times the memory, and would read a typed "<s>" as the special token.
An export runs SentencePiece too, on the same model.
"""

import base64
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec

from natcat_tf.text.tokenizer import Ids, SpecialTokens, Tokenizer

# Pieces tie, as in "..." + "." and "." + "...", and each release of SentencePiece rounds their sums
# its own way. Scores that are multiples of this add up exactly, over a word of some 300 tokens.
SCORE_STEP = 2**-12

type _Stage = dict[str, Any] | None

# What SentencePiece does to white space unasked, as a `tokenizer.json` spells it.
_IMPLIED = (
    {"type": "Strip"},
    {"type": "WhitespaceSplit"},
    {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "},
    {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": "▁"},
)
_STARTS_WORDS = (
    {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
)


class _Model(msgspec.Struct):
    vocab: list[tuple[str, float]]
    unk_id: int
    type: Literal["Unigram"] = "Unigram"
    byte_fallback: Literal[False] = False


class _AddedToken(msgspec.Struct):
    content: str
    special: Literal[True]


class _Definition(msgspec.Struct):
    model: _Model
    added_tokens: list[_AddedToken]
    normalizer: _Stage
    pre_tokenizer: _Stage


class SentencePieces(Tokenizer):
    """`definition` is the content of a Hugging Face `tokenizer.json`."""

    is_byte_level = False

    def __init__(self, definition: bytes, special: SpecialTokens) -> None:
        import sentencepiece  # Models of the other families start without it.

        try:
            self.model = _model_proto(msgspec.json.decode(definition, type=_Definition))
            self._processor = sentencepiece.SentencePieceProcessor(model_proto=self.model)
        except (ValueError, LookupError, RuntimeError) as error:
            raise ValueError(
                f"Expected SentencePiece's kind of tokenizer. Received: {error!s:.200}"
            ) from error
        self._find_special_tokens(special, self._processor.piece_to_id)

    def __call__(self, texts: Sequence[str]) -> list[Ids]:
        encode = self._processor.encode
        return [[token for word in text.split(" ") for token in encode(word)] for text in texts]

    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self._processor))))


def _model_proto(definition: _Definition) -> bytes:
    from sentencepiece import sentencepiece_model_pb2

    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.normalizer_spec.precompiled_charsmap = _character_map(definition)
    special, add = {token.content for token in definition.added_tokens}, model.pieces.add
    for piece, score in definition.model.vocab:
        entry = add(piece=piece, score=round(score / SCORE_STEP) * SCORE_STEP)
        if piece in special:
            entry.type = model.SentencePiece.CONTROL
    model.pieces[definition.model.unk_id].type = model.SentencePiece.UNKNOWN
    return model.SerializeToString()


def _character_map(definition: _Definition) -> bytes:
    """Also refuses any stage that SentencePiece would not follow."""
    stages = [*_steps(definition.normalizer), *_steps(definition.pre_tokenizer)]
    match [stage for stage in stages if not _is_one_of(stage, _IMPLIED)]:
        case [last] if _is_one_of(last, _STARTS_WORDS):
            return b""
        case [{"precompiled_charsmap": str(rules)}, last] if _is_one_of(last, _STARTS_WORDS):
            return base64.b64decode(rules)
    raise ValueError(f"one with {', '.join(stage['type'] for stage in stages) or 'no stages'}")


def _steps(stage: _Stage) -> Iterator[dict[str, Any]]:
    if stage and stage["type"] == "Sequence":
        for part in stage.get("normalizers") or stage.get("pretokenizers") or ():
            yield from _steps(part)
    elif stage:
        yield stage


def _is_one_of(stage: dict[str, Any], patterns: Sequence[dict[str, Any]]) -> bool:
    return any(pattern.items() <= stage.items() for pattern in patterns)
