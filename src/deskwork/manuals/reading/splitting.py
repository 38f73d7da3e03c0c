"""Cutting a page into passages: at its headings, and between blocks where a section is long."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from deskwork.manuals.reading.simplify import Block, Span

# In characters. A passage passes this only to keep code, a table or a list's item whole.
PASSAGE = 1400
# Less than this is not worth a passage of its own within a section.
SCRAP = 300
# Headings this deep, such as "Syntax" and "Example", say little without the text above them.
MINOR_LEVEL = 4
MAX_HEADING = 200


@dataclass
class Section:
    headings: tuple[str, ...]
    anchor: str
    blocks: list[Block] = field(default_factory=list)


def split(blocks: list[Block], title: str) -> list[Section]:
    return [
        replace(section, blocks=part)
        for section in _at_headings(blocks, title)
        for part in _parts(section.blocks)
        if not all(block.level for block in part)
    ]


def pieces(text: str) -> list[str]:
    """A passage in stretches of whole lines, so that a row deep in a long table can be found."""
    if len(text) <= PASSAGE + 2 * SCRAP:
        return [text]
    found = [""]
    for line in text.split("\n"):
        for stretch in textwrap.wrap(line, PASSAGE) if len(line) > PASSAGE else [line]:
            if len(found[-1]) + len(stretch) > PASSAGE and len(found[-1]) > SCRAP:
                found.append("")
            found[-1] += stretch + "\n"
    return [piece.strip() for piece in found if piece.strip()]


def _at_headings(blocks: list[Block], title: str) -> list[Section]:
    sections = [Section((), "")]
    above: list[Block] = []
    opening_level = length = 0
    for block in blocks:
        if block.level:
            above = [*(heading for heading in above if heading.level < block.level), block]
            is_minor = block.level >= MINOR_LEVEL and 0 < opening_level < block.level
            if not (is_minor and 0 < length < PASSAGE - SCRAP):
                names = (heading.words[:MAX_HEADING] for heading in above)
                sections.append(Section(tuple(n for n in names if n != title), block.anchor))
                opening_level, length = block.level, 0
        else:
            length += len(block.words)
        sections[-1].blocks.append(block)
    return sections


def _parts(blocks: list[Block]) -> list[list[Block]]:
    parts: list[list[Block]] = [[]]
    length = 0
    for group in _groups([small for block in blocks for small in _divided(block)]):
        size = sum(len(block.words) for block in group)
        if length + size > PASSAGE and length > SCRAP:
            parts.append([])
            length = 0
        parts[-1] += group
        length += size
    if len(parts) > 1 and length < SCRAP:
        parts[-2:] = [parts[-2] + parts[-1]]
    return parts


def _groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Blocks that belong together: a heading, a term or a lead-in, and what it introduces."""
    group: list[Block] = []
    for block in blocks:
        if group and (len(group) > 5 or not _introduces(group[-1], block)):
            yield group
            group = []
        group.append(block)
    yield group


def _introduces(block: Block, following: Block) -> bool:
    is_term = [span.style for span in block.spans] == ["b"]
    leads_in = block.tag == "p" and (block.words.endswith(":") or following.tag == "pre")
    return bool(block.level) or is_term or leads_in


def _divided(block: Block) -> list[Block]:
    """A long list by its items, and a very long paragraph by its sentences."""
    if len(block.words) <= PASSAGE:
        return [block]
    if block.tag == "blockquote":
        return [small for inner in block.blocks for small in _divided(inner)]
    if block.tag in ("ul", "ol"):
        first = int(block.attributes.get("start", 1))
        starts = ({"start": str(first + n)} for n in range(len(block.blocks)))
        return [
            Block(block.tag, blocks=[item], attributes=start if block.tag == "ol" else {})
            for item, start in zip(block.blocks, starts, strict=True)
        ]
    if block.tag == "p" and len(block.words) > 2 * PASSAGE:
        ends = rf"(?s).{{1,{PASSAGE}}}(?:\n|\. |\Z)|.{{1,{PASSAGE}}} |.{{1,{PASSAGE}}}"
        stretches = (stretch.strip() for stretch in re.findall(ends, block.words))
        return [Block("p", [Span(stretch)]) for stretch in stretches if stretch]
    return [block]
