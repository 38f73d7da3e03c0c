"""Writing blocks out as text, Markdown or simplified HTML."""

import textwrap
from collections.abc import Sequence
from html import escape

from html_to_markdown import ConversionOptions, convert

from deskwork.manuals.passage import Format
from deskwork.manuals.reading.simplify import Block, Span

_MAX_SPAN = 20
_MARKDOWN = ConversionOptions(
    bullets="-", compact_tables=True, escape_asterisks=True, escape_misc=True
)


def render(blocks: Sequence[Block], form: Format) -> str:
    if form == "text":
        return "\n\n".join(map(_text, blocks))
    html = "\n".join(map(_html, blocks))
    return html if form == "html" else (convert(html, _MARKDOWN).content or "").strip()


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


def _text(block: Block) -> str:
    match block.tag:
        case "ul" | "ol":
            return "\n".join(_item(block, place) for place in range(len(block.blocks)))
        case "table":
            return "\n".join(" | ".join(row) for row in _grid(block))
        case "blockquote":
            return render(block.blocks, "text")
    return block.words


def _item(listed: Block, place: int) -> str:
    bullet = f"{int(listed.attributes.get('start', 1)) + place}. " if listed.tag == "ol" else "- "
    text = "\n".join(map(_text, listed.blocks[place].blocks))
    return bullet + textwrap.indent(text, " " * len(bullet)).lstrip(" ")


def _grid(table: Block) -> list[list[str]]:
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
            text = " ".join(render(cell.blocks, "text").split())
            for extra in range(max(1, min(int(cell.attributes.get("colspan", 1)), _MAX_SPAN))):
                covered[len(row)] = number + int(cell.attributes.get("rowspan", 1)) - 1
                row.append("" if extra else text)
    return rows
