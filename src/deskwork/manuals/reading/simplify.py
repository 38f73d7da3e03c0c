"""Reducing HTML to headings, paragraphs, code, lists, tables and quotations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lxml.html import HtmlElement

from deskwork.manuals.reading.content import HEADINGS, NOTE

_STYLES = {"b": "b", "strong": "b", "i": "i", "em": "i", "var": "i"}
_STYLES |= dict.fromkeys(("code", "tt", "kbd", "samp"), "code")
_BLOCK_TAGS = frozenset(
    (
        *HEADINGS,
        *("p", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption"),
        *("blockquote", "div", "section", "article", "main", "header", "footer", "aside", "hr"),
        *("figure", "figcaption", "details", "summary", "form", "address", "center", "body"),
    )
)
# Stands for <br> until white space has been collapsed. No parsed text holds it.
_BREAK = "\0"
_BLANK = f"{_BREAK} \t\r\n\xa0\u200b"
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?!default|none)([\w+#-]+)")


class Span(NamedTuple):
    text: str
    # "code", "b", "i" or nothing.
    style: str = ""


@dataclass(frozen=True)
class Block:
    """A leaf has spans, and any other has blocks."""

    tag: str
    spans: list[Span] = field(default_factory=list)
    blocks: list["Block"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    anchor: str = ""

    @property
    def level(self) -> int:
        """1 to 6 for a heading, and otherwise 0."""
        return int(self.tag[1]) if self.tag in HEADINGS else 0

    @property
    def words(self) -> str:
        return "".join(span.text for span in self.spans) or " ".join(b.words for b in self.blocks)


def blocks_in(parent: HtmlElement) -> list[Block]:
    blocks: list[Block] = []
    line = [Span(parent.text or "")]
    for child in parent:
        if _is_block(child):
            blocks += [*_paragraph(line), *_blocks_of(child)]
            line = []
        else:
            line += _spans(child)
        line.append(Span(child.tail or ""))
    blocks += _paragraph(line)
    if parent.tag in ("div", "aside") and NOTE.search(parent.get("class", "")):
        return _without_headings(blocks)  # The text after a note is not under the heading "Note".
    return blocks


def _is_block(element: HtmlElement) -> bool:
    return element.tag in _BLOCK_TAGS or any(map(_is_block, element))


def _blocks_of(element: HtmlElement) -> list[Block]:
    match element.tag:
        case tag if tag in HEADINGS:
            words = " ".join(" ".join(block.words for block in blocks_in(element)).split())
            return [Block(str(tag), [Span(words)], anchor=_anchor(element))] if words else []
        case "pre":
            return _code(element)
        case "ul" | "ol":
            return _list(element)
        case "table":
            return _table(element)
        case "dt" | "summary":
            return [_bold(block) for block in blocks_in(element)]
        case "blockquote":
            quoted = _without_headings(blocks_in(element))
            return [Block("blockquote", blocks=quoted)] if quoted else []
    return blocks_in(element)


def _spans(element: HtmlElement, style: str = "") -> Iterator[Span]:
    if element.tag == "br":
        yield Span(_BREAK)
    elif element.tag == "img" and element.tail and element.tail.strip():
        yield Span(element.get("alt", ""))  # An icon in a sentence.
    elif _is_alternative(element):
        yield Span(" / ")
    if style != "code":
        style = _STYLES.get(str(element.tag), style)
    yield Span(element.text or "", style)
    for child in element:
        yield from _spans(child, style)
        yield Span(child.tail or "", style)


def _is_alternative(element: HtmlElement) -> bool:
    """Whether it is a further hidden wording, of which a script would show one."""
    if element.get("hidden") is None or (before := element.getprevious()) is None:
        return False
    return before.get("hidden") is not None and not before.tail


def _paragraph(line: list[Span]) -> list[Block]:
    """The spans, merged, with each space between two words and outside any style."""
    spans: list[Span] = []
    gap = ""
    for style, run in groupby(filter(attrgetter("text"), line), attrgetter("style")):
        text = "".join(span.text for span in run)
        if not (words := text.strip(_BLANK)):
            gap += text
            continue
        before, _, after = text.partition(words)
        if spans and (gap := gap + before):
            spans.append(Span("\n" if _BREAK in gap else " "))
        lines = (" ".join(part.split()) for part in words.split(_BREAK))
        spans.append(Span("\n".join(filter(None, lines)), style))
        gap = after
    return [Block("p", spans)] if any(span.text for span in spans) else []


def _bold(block: Block) -> Block:
    return Block("p", [Span(block.words, "b")]) if block.tag in ("p", *HEADINGS) else block


def _without_headings(blocks: list[Block]) -> list[Block]:
    return [_bold(block) if block.level else block for block in blocks]


def _anchor(heading: HtmlElement) -> str:
    """Its own id, that of a mark inside it, or that of the section that it opens."""
    places = [heading, *heading.iter("a")]
    opened = heading
    while opened.getprevious() is None and (parent := opened.getparent()) is not None:
        places.append(opened := parent)
    names = (place.get("id") or place.get("name") for place in places if place.tag != "body")
    return next(filter(None, names), "")


def _code(element: HtmlElement) -> list[Block]:
    # Highlighters make lines of <br> or of <div>, with no line break in the text.
    for part in element.iter("br", "div"):
        ends_line = part.text_content().endswith("\n") or (part.tail or "").startswith("\n")
        if part.tag == "br" or not (ends_line or part.find(".//br") is not None):
            part.tail = "\n" + (part.tail or "")
    if not (code := element.text_content().strip("\n").rstrip()):
        return []
    around = [*element[:1], element, *list(element.iterancestors())[:2]]
    named = _LANGUAGE.search(" ".join(part.get("class", "") for part in around))
    attributes = {"class": f"language-{named[1]}"} if named else {}
    return [Block("pre", [Span(code)], attributes=attributes)]


def _list(element: HtmlElement) -> list[Block]:
    if element.find("li") is None or next(element.iter("h1", "h2"), None) is not None:
        return blocks_in(element)
    contents = (blocks_in(item) if item.tag == "li" else _blocks_of(item) for item in element)
    items = [Block("li", blocks=_without_headings(blocks)) for blocks in contents if blocks]
    listed = Block(str(element.tag), blocks=items, attributes=_numbers(element, "start"))
    return [listed] if items else []


def _table(element: HtmlElement) -> list[Block]:
    lines = [
        row for part in element for row in ([part] if part.tag == "tr" else part.findall("tr"))
    ]
    cells = [[cell for cell in row if cell.tag in ("td", "th")] for row in lines]
    # One cell, or a page's headings, show a table that is there for layout.
    if sum(map(len, cells)) < 2 or next(element.iter("h1", "h2"), None) is not None:
        return blocks_in(element)
    rows = [Block("tr", blocks=[*map(_cell, row)]) for row in cells]
    rows = [row for row in rows if any(cell.blocks for cell in row.blocks)]
    caption = [_bold(block) for part in element.findall("caption") for block in blocks_in(part)]
    return [*caption, Block("table", blocks=rows)] if rows else caption


def _cell(element: HtmlElement) -> Block:
    cell = Block(str(element.tag), blocks=_without_headings(blocks_in(element)))
    return replace(cell, attributes=_numbers(element, "colspan", "rowspan"))


def _numbers(element: HtmlElement, *names: str) -> dict[str, str]:
    given = {name: element.get(name, "") for name in names}
    return {name: value for name, value in given.items() if re.fullmatch("[0-9]{1,4}", value)}
