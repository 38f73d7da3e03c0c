"""Plain text as HTML."""

import re
import textwrap
from html import escape

_UNDERLINED = re.compile(r"(?:[=*~-]{3,}\n)?(\S[^\n]{0,120})\n(={3,}|[*~-]{3,})[ \t]*(?:\n|\Z)")


def plain_to_html(text: str) -> str:
    """Underlined lines are headings, indented paragraphs are code, and line breaks are kept."""
    parts = []
    for is_code, paragraph in _paragraphs(text):
        if is_code:
            parts.append(f"<pre>{escape(textwrap.dedent(paragraph))}</pre>")
            continue
        if heading := _UNDERLINED.match(paragraph):
            tag = "h1" if heading[2][0] == "=" else "h2"
            parts.append(f"<{tag}>{escape(heading[1])}</{tag}>")
            paragraph = paragraph[heading.end() :]
        parts.append("<p>" + escape(paragraph).replace("\n", "<br>") + "</p>")
    return "\n".join(parts)


def _paragraphs(text: str) -> list[tuple[bool, str]]:
    """Each with whether it is code, which a blank line does not end."""
    runs: list[tuple[bool, list[str]]] = []
    for paragraph in re.split(r"\n(?:[ \t]*\n)+", textwrap.dedent(text).strip("\n")):
        is_code = all(line.startswith(("    ", "\t")) for line in paragraph.split("\n"))
        if is_code and runs and runs[-1][0]:
            runs[-1][1].append(paragraph)
        else:
            runs.append((is_code, [paragraph]))
    return [(is_code, "\n\n".join(run)) for is_code, run in runs]
