"""From wikitext to plain prose and the category links written in it."""

import dataclasses
import html
import re

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from tfds_builders.natcat_dumps.templates import template_words

# Stands where inline content was dropped, so that the words leading up to it can go too.
_HOLE = "\0"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK_SECTIONS = re.compile(
    r"see also|references?|(foot)?notes?( and references)?|citations|sources|bibliography"
    r"|further reading|external links?|works cited",
    re.IGNORECASE,
)
_CATEGORY_LINK = re.compile(r"\s*category\s*:([^{}<>#]+)", re.IGNORECASE)
_INVISIBLE_LINK = re.compile(r"\s*((?i:file|image|category)\s*|[a-z]{2,3}(-[a-z]+)*|simple):")
_SILENT_TAGS = {
    *("ref", "references", "includeonly", "pre", "source", "syntaxhighlight"),
    *("gallery", "imagemap", "timeline", "graph", "score", "mapframe", "center", "div"),
    *("table", "tr", "td", "th", "caption", "ul", "ol", "dl", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_FORMULA_TAGS = frozenset({"math", "chem", "ce", "hiero"})
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__"
    r"|\{\{\s*([\w -]* disambiguation|disambig(uation)?|dab|disamb|hndis|geodis)\s*[|}]",
    re.IGNORECASE,
)
_HIDDEN = re.compile(
    r"__HIDDENCAT__|\{\{\s*(hidden ?cat(egory)?|tracking category)\s*[|}]"
    r"|\|\s*hidden\s*=\s*(yes|true)",
    re.IGNORECASE,
)

# Lists, indented notes, and whatever unbalanced markup left behind.
_NOT_PROSE = re.compile(r"^[*#:;|!=]|\{[{|]|[|}]\}|\[\[|\]\]|</?[a-zA-Z]+[ />]|\|\s*\w+\s*=|\w\|\w")
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)\]]*(\s|$)")
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"''+|__[A-Z]+__|[\u00ad\u200b\u200e\u200f\ufeff]", ""),
        (r"\s+", " "),
        (rf"(?<=[(;,]) ?(?:[^\W\d]+[ :]+){{0,3}}{_HOLE}[{_HOLE} /]*(?=[;,)])", ""),
        (_HOLE, ""),
        (r"\[[\s,;]*\]|\" *\"(?!\w)|“ *”", ""),
        (r"\([\s,;:]+", "("),
        (r"[\s,;:]+\)", ")"),
        (r"\([\s,;:./?–—-]*\)", ""),
        (r"[,;](?: *[,;])+", ","),
        (r"[ ,]+(?=[.,;](?: |$))", ""),
        (r"^[.:]+(?= |$)", ""),
        (r"  +", " "),
    ]
]


@dataclasses.dataclass(frozen=True)
class Article:
    text: str
    categories: list[str]
    is_disambiguation: bool
    is_hidden: bool


def parse(wikitext: str) -> Article:
    """The page's paragraphs, one a line, and its category links in the order written."""
    source = _COMMENT.sub("", wikitext)
    # Unbalanced bold and italics are common, and would derail everything around them.
    code = mwparserfromhell.parse(source, skip_style_tags=True)
    links = (_CATEGORY_LINK.fullmatch(str(link.title)) for link in code.ifilter_wikilinks())
    return Article(
        text=_prose(code),
        categories=[html.unescape(link[1]) for link in links if link and link[1].strip()],
        is_disambiguation=bool(_DISAMBIGUATION.search(source)),
        is_hidden=bool(_HIDDEN.search(source)),
    )


def _prose(code: Wikicode) -> str:
    pieces = []
    skipped_level = None
    for node in code.nodes:
        if isinstance(node, nodes.Heading):
            if skipped_level is None or node.level <= skipped_level:
                is_links = _LINK_SECTIONS.fullmatch(node.title.strip())
                skipped_level = node.level if is_links else None
            pieces.append("\n\n")
        elif skipped_level is None:
            pieces.append(_render_node(node))
    blocks = re.split(r"\n\s*\n", "".join(pieces))
    return "\n".join(filter(_SENTENCE_END.search, map(_paragraph, blocks)))


def _paragraph(block: str) -> str:
    lines = (line.lstrip(f" \t{_HOLE}") for line in block.split("\n"))
    text = " ".join(line for line in lines if not _NOT_PROSE.search(line))
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return text.strip(" ,;")


def _render(code: Wikicode) -> str:
    return "".join(map(_render_node, code.nodes))


def _render_node(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            return node.normalize()
        case nodes.Wikilink() if not _INVISIBLE_LINK.match(str(node.title)):
            return _render(node.text or node.title).lstrip(":")
        case nodes.ExternalLink():
            return _render(node.title) if node.title else _HOLE
        case nodes.Template():
            arguments = [param.value for param in node.params if not param.showkey]
            words = template_words(str(node.name), (_render(value).strip() for value in arguments))
            return words or _HOLE
        case nodes.Tag():
            return _render_tag(node)
    return ""


def _render_tag(tag: nodes.Tag) -> str:
    name = str(tag.tag).strip().lower()
    if name in _SILENT_TAGS:
        return ""
    if name in _FORMULA_TAGS:
        return _HOLE
    if name in ("li", "dd", "dt"):
        return tag.wiki_markup or ""  # the bullet stays, so that its line is known for a list item
    if name in ("br", "hr", "p", "blockquote", "poem"):
        return f" {_render(tag.contents)} "
    return _render(tag.contents)
