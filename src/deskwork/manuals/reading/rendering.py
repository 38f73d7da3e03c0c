"""Writing blocks out as text, Markdown or simplified HTML."""

import re
import textwrap
from collections.abc import Sequence
from html import escape

from deskwork.manuals.passage import Format
from deskwork.manuals.reading.simplify import Block, Span

_MAX_SPAN = 20
_MARKDOWN_SIGNS = re.compile(r"[\\`*]|<(?=[\w/!?])|(?<!\w)_|_(?!\w)|\](?=\()|^[#>]", re.MULTILINE)


def render(blocks: Sequence[Block], form: Format) -> str:
    if form == "html":
        return "\n".join(map(_html, blocks))
    return "\n\n".join(_lines(block, marked=form == "markdown") for block in blocks)


def _html(block: Block) -> str:
    if block.tag == "pre":
        inner = escape(block.words, quote=False)
    elif block.tag in ("li", "td", "th") and [each.tag for each in block.blocks] == ["p"]:
        inner = "".join(map(_html_span, block.blocks[0].spans))
    else:
        inner = "".join([*map(_html_span, block.spans), *map(_html, block.blocks)])
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in block.attributes.items())
    return f"<{block.tag}{attributes}>{inner}</{block.tag}>"


def _html_span(span: Span) -> str:
    text = escape(span.text, quote=False).replace("\n", "<br>")
    return f"<{span.style}>{text}</{span.style}>" if span.style else text


def _lines(block: Block, marked: bool) -> str:
    match block.tag:
        case "ul" | "ol":
            return "\n".join(_item(block, place, marked) for place in range(len(block.blocks)))
        case "table":
            return _table(block, marked)
        case "blockquote":
            quoted = "\n\n".join(_lines(each, marked) for each in block.blocks)
            return textwrap.indent(quoted, "> ", lambda _: True) if marked else quoted
        case "pre" if marked:
            fence = _fence(block.words, 3)
            language = block.attributes.get("class", "").removeprefix("language-")
            return f"{fence}{language}\n{block.words}\n{fence}"
    if not marked:
        return block.words
    return f"{'#' * block.level} {''.join(map(_marked_span, block.spans))}".lstrip()


def _marked_span(span: Span) -> str:
    if span.style == "code":
        fence, pad = _fence(span.text, 1), " " * ("`" in span.text)
        return f"{fence}{pad}{span.text}{pad}{fence}"
    sign = {"b": "**", "i": "*"}.get(span.style, "")
    return sign + _MARKDOWN_SIGNS.sub(r"\\\g<0>", span.text) + sign


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _item(listed: Block, place: int, marked: bool) -> str:
    bullet = f"{int(listed.attributes.get('start', 1)) + place}. " if listed.tag == "ol" else "- "
    parts = (_lines(block, marked) for block in listed.blocks[place].blocks)
    text = ("\n\n" if marked else "\n").join(parts)
    return bullet + textwrap.indent(text, " " * len(bullet)).lstrip(" ")


def _table(table: Block, marked: bool) -> str:
    rows = _grid(table, marked)
    if not marked:
        return "\n".join(" | ".join(row) for row in rows)
    width = max(map(len, rows))
    rows = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _grid(table: Block, marked: bool) -> list[list[str]]:
    """Each cell on one line, with blanks where another spans, so that columns stay in place."""
    rows: list[list[str]] = []
    # For each column, the last row that a cell from above reaches down to.
    covered: dict[int, int] = {}
    for number, line in enumerate(table.blocks):
        row: list[str] = []
        rows.append(row)
        for cell in line.blocks:
            while covered.get(len(row), -1) >= number:
                row.append("")
            flat = (
                Block("p", [Span(b.words, "code")]) if b.tag == "pre" else b for b in cell.blocks
            )
            text = " ".join(" ".join(_lines(block, marked) for block in flat).split())
            for extra in range(max(1, min(int(cell.attributes.get("colspan", 1)), _MAX_SPAN))):
                covered[len(row)] = number + int(cell.attributes.get("rowspan", 1)) - 1
                row.append("" if extra else text)
    return rows
