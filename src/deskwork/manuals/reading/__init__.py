"""From a document's bytes to its passages. Every kind of markup goes by way of HTML."""

from pathlib import PurePosixPath

from deskwork.manuals.document import Document, UnreadablePageError
from deskwork.manuals.reading.content import main_content, parse_html
from deskwork.manuals.reading.decoding import text_of
from deskwork.manuals.reading.markdown import markdown_to_html
from deskwork.manuals.reading.plain import plain_to_html
from deskwork.manuals.reading.rst import rst_to_html
from deskwork.manuals.reading.simplify import Block, blocks_in
from deskwork.manuals.reading.splitting import MAX_HEADING, Section, split

# Raise it when a page would be read differently, so that the next add reads every page again.
VERSION = 2


def read_page(document: Document) -> tuple[str, list[Section]]:
    """The page's title and passages, or `UnreadablePageError`."""
    page = parse_html(_as_html(document))
    stated = " ".join((page.findtext("head/title") or document.title or "").split())
    blocks = blocks_in(main_content(page, is_web_page=document.kind == "html"))
    title = (_title(stated, blocks) or PurePosixPath(document.source).stem)[:MAX_HEADING]
    if not (sections := split(blocks, title)):
        raise UnreadablePageError("no text besides navigation")
    return title, sections


def _as_html(document: Document) -> str:
    text = text_of(document)
    match document.kind:
        case "html":
            return text
        case "markdown" | "mdx":
            return markdown_to_html(text, is_mdx=document.kind == "mdx")
        case "rst":
            return rst_to_html(text)
        case "text":
            return plain_to_html(text)


def _title(stated: str, blocks: list[Block]) -> str:
    first = next((block.words for block in blocks if block.level), "")
    # A stated title often goes on to name the site.
    rest = stated.removeprefix(first).lstrip()
    names_site = first and stated.startswith(first) and rest[:1] in "|-\u2013\u2014\u00b7\u2022"
    return first if names_site or not stated else stated
