"""Markdown and MDX as HTML, less what site generators add to them."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(.*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title *[:=] *(.+)", re.MULTILINE)
_FENCE = re.compile(r"[ \t>]*(?:[-*] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})")
_GIVEN_ID = re.compile(r"\\?\{(?:/\*)? ?#([\w-]+) ?(?:\*/)?\}$")
# A component's name has a capital and then a small letter, which <YOUR_KEY> has not.
_PROPERTIES = r"""(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*+\}|[^<>"'{])*+"""
_COMPONENT = rf"</?[A-Z][A-Z]?[a-z][\w.]*(?:\s{_PROPERTIES})?/?>"
_SIGN_OF_MDX = re.compile(
    r"""^[ \t]*</[A-Z][a-z]\w*>[ \t]*$|^import .*(@site|@theme|\.mdx?['"])""", re.MULTILINE
)
_STATEMENT = (
    r"""^(?:import\s[^\n]*['"{];?|export\s+(?:const|default|function)\s[^\n]*)$(?:\n[^\n]+)*"""
)
_TEMPLATE_TAG = r"\{/\*[^\n]{0,500}?\*/\}|^[ \t]*\{(?:%[^\n]*%|\{[<%][^\n]*[>%]\})\}[ \t]*$"
_INLINE_CODE = r"(?P<code>(?<!`)(?P<ticks>`++)[^\n]{1,500}?(?P=ticks))"
_NOT_PROSE = re.compile(f"{_INLINE_CODE}|{_TEMPLATE_TAG}", re.MULTILINE)
_NOT_PROSE_IN_MDX = re.compile(f"{_NOT_PROSE.pattern}|{_COMPONENT}|{_STATEMENT}", re.MULTILINE)
_INLINE_MARKUP = re.compile(
    r"<!--|</?(a|b|i|u|s|p|em|strong|br|code|kbd|samp|tt|var|sub|sup|span|div|img|ul|ol|li|small"
    r"|mark|abbr|font|details|summary)[\s/>]",
    re.IGNORECASE,
)
_COLON_NOTE = re.compile(r"^([ \t]*):{3,}[ {]*(\w*)\}?(.*)", re.MULTILINE)
_INDENTED_NOTE = re.compile(r'(?:!!!|\?\?\?\+?|===(?= ")) +(.+)')


def markdown_to_html(text: str, is_mdx: bool) -> str:
    title = ""
    if front := _FRONT_MATTER.match(text):
        text, named = text[front.end() :], _TITLE.search(front[2])
        title = named[1].strip("\"' ") if named else ""
    # Docusaurus reads .md files as MDX, in which indenting does not make code.
    is_mdx = is_mdx or bool(_SIGN_OF_MDX.search(text))
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    if is_mdx:
        parser.disable("code")
    stretches = _code_and_prose([*_notes_unindented(text.split("\n"))])
    tokens = parser.parse(
        "\n".join((_code if is_code else _prose)(s, is_mdx) for is_code, s in stretches)
    )
    for opening, inline in pairwise(tokens):
        for part in inline.children or ():
            # In a sentence, <object> or <your-name> is a placeholder, and must not hide the rest.
            if part.type == "html_inline" and not _INLINE_MARKUP.match(part.content):
                part.type = "text"
        if opening.type == "heading_open" and inline.children:
            given = _GIVEN_ID.search(inline.content)
            inline.children[-1].content = _GIVEN_ID.sub("", inline.children[-1].content)
            slug = re.sub(r"[^\w -]", "", inline.content).lower().replace(" ", "-")
            opening.attrSet("id", given[1] if given else slug)
    body = parser.renderer.render(tokens, parser.options, {})
    return f"<head><title>{escape(title)}</title></head><body>{body}</body>"


def _notes_unindented(lines: list[str]) -> Iterator[str]:
    """MkDocs indents the text of a note or a tab, which would otherwise be read as code."""
    in_note = False
    for line in lines:
        if opening := _INDENTED_NOTE.fullmatch(line):
            in_note = True
            yield from ("", _label(opening[1]), "")
        else:
            in_note = in_note and (line.startswith("    ") or not line.strip())
            yield line[4:] if in_note else line


def _code_and_prose(lines: list[str]) -> Iterator[tuple[bool, str]]:
    fence, start = "", 0
    for number, line in enumerate(lines):
        if not fence and (opening := _FENCE.match(line)):
            yield False, "\n".join(lines[start:number])
            fence, start = opening[1], number
        elif fence and (bare := line.strip(" \t>")).startswith(fence) and not bare.strip(fence[0]):
            yield True, "\n".join(lines[start : number + 1])
            fence, start = "", number + 1
    yield bool(fence), "\n".join(lines[start:])


def _code(text: str, is_mdx: bool) -> str:
    # The parser takes a deeply indented fence for more of the paragraph above, unless they part.
    return f"\n{text}" if is_mdx and text.startswith(("    ", "\t")) else text


def _prose(text: str, is_mdx: bool) -> str:
    text = (_NOT_PROSE_IN_MDX if is_mdx else _NOT_PROSE).sub(_what_it_shows, text)
    return _COLON_NOTE.sub(lambda note: f"\n{note[1]}{_label(f'{note[2]} {note[3]}')}\n", text)


def _what_it_shows(found: re.Match[str]) -> str:
    """Code stays, and a component leaves the words that it would put on the page."""
    if found["code"] or not found[0].startswith("<"):
        return found["code"] or ""
    said = re.search(r"""\s(?:label|title|header|name|text)=(["'])(.+?)\1""", found[0])
    said = said or re.search(r"""\sid=(["'])(.+?)\1\s*/>""", found[0])
    return _label(said[2]) if said else ""


def _label(words: str) -> str:
    words = " ".join(re.sub(r'["\[\]]', " ", words).split())
    return f"<b>{escape(words)}</b>" if words else ""
