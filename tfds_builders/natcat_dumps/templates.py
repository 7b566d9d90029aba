"""The words of common inline templates. Without them a sentence reads "the river is long"."""

from collections.abc import Callable, Iterable

_RANGE_WORDS = frozenset({"to", "and", "or", "by", "x", "-", "–"})


def _measurement(arguments: list[str]) -> str:
    is_range = len(arguments) > 3 and arguments[1] in _RANGE_WORDS
    return " ".join(arguments[: 4 if is_range else 2])


def _first(arguments: list[str]) -> str:
    return arguments[0]


def _last(arguments: list[str]) -> str:
    return arguments[-1]


def _after(prefix: str) -> Callable[[list[str]], str]:
    return lambda arguments: f"{prefix} {arguments[0]}"


_RENDERERS: dict[str, Callable[[list[str]], str]] = {
    **dict.fromkeys(["convert", "cvt"], _measurement),
    **dict.fromkeys(["nowrap", "nobr", "nobreak", "small", "smallcaps", "sc", "unicode"], _first),
    **dict.fromkeys(["nihongo", "iast", "polytonic", "abbr", "ill", "flag", "val"], _first),
    **dict.fromkeys(["by", "baseball year", "f1", "nbay", "mlby", "vgy", "rws", "date"], _first),
    **dict.fromkeys(["lang", "transl", "transliteration"], _last),
    **{ship: _after(ship.upper()) for ship in ["hms", "hmas", "hmcs", "uss", "sms", "ss", "mv"]},
    **dict.fromkeys(["sclass", "sclass-", "sclass2"], lambda words: "-class ".join(words[:2])),
    "ship": lambda arguments: " ".join(arguments[:2]),
    "city-state": lambda arguments: ", ".join(arguments[:2]),
    "circa": _after("c."),
    "as of": _after("As of"),
}
_SYMBOLS = {
    **dict.fromkeys(["snd", "spnd", "spaced ndash"], " – "),
    "ndash": "–",
    "mdash": "—",
    "nbsp": " ",
    "'": "'",
    "'s": "'s",
}


def template_words(name: str, arguments: Iterable[str]) -> str | None:
    """What a template with these unnamed arguments reads as; None if it is not known as prose."""
    name = name.strip().lower().replace("_", " ")
    if name not in _RENDERERS:
        return _SYMBOLS.get(name)
    words = list(arguments)
    return _RENDERERS[name](words) if words else None
