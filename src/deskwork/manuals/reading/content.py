"""Telling a web page's content from its navigation."""

import re
from dataclasses import dataclass

from lxml import etree, html
from lxml.html import HtmlElement

from deskwork.manuals.document import UnreadablePageError

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# What sets a note, a warning or a footnote apart from the text around it.
NOTE = re.compile(r"\b(note|tip|warning|caution|important|admonition|callout|alert|footnote)")

_NEVER_TEXT = (
    *("head", "script", "style", "noscript", "template", "svg", "iframe", "object", "canvas"),
    *("video", "audio", "select", "textarea", "button", "dialog", "nav"),
)
_MAIN = etree.XPath("//main | //article | //*[@role='main' or @itemprop='articleBody']")
_CONTAINERS = {"div", "section", "ul", "ol", "dl", "table", "form", "header", "footer", "aside"}
_NAVIGATION_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "tablist"}
_NAVIGATION_NAMES = re.compile(
    r"(?<![a-z])((top|side|site|sub)?nav(bar|header|footer|igation)?|(sphinx)?sidebar|menu|toc"
    r"|toctree|breadcrumbs?|footer|masthead|pagination|pager|related(topics)?|feedback"
    r"|cookies?.(banner|consent|notice|bar)|linenos)(?![a-z])"
)
# Parts of a line that only a screen reader or the pointer brings out.
_ORNAMENTS = {"headerlink", "hash-link", "sr-only", "visually-hidden", "skip-link", "linenos"}
# Navigation has less prose than this, in characters.
_SHORT = 500
_ANCHOR_SIGNS = {"#", "\u00b6", "\u00a7", "\u200b", "\U0001f517"}


@dataclass
class _Size:
    """In characters."""

    prose: int = 0
    linked: int = 0
    links: int = 0


def parse_html(text: str) -> HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        page = html.document_fromstring(text.encode(), parser)
    except etree.LxmlError:
        raise UnreadablePageError("broken HTML") from None
    # The parser mends what it can. After a fatal error, such as endless nesting, it has stopped.
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise UnreadablePageError("broken HTML")
    return page


def main_content(page: HtmlElement, is_web_page: bool) -> HtmlElement:
    """The part of the page that is worth reading. The page is changed."""
    etree.strip_elements(page, *_NEVER_TEXT, with_tail=False)
    if not is_web_page:
        return page
    sizes = _measure(page)
    main = _main(page, sizes)
    waiting = list(main)
    while waiting:
        element = waiting.pop()
        if _is_ornament(element) or _is_navigation(element, sizes[element], sizes[main]):
            element.drop_tree()
        else:
            waiting += element
    return main


def _measure(page: HtmlElement) -> dict[HtmlElement, _Size]:
    sizes: dict[HtmlElement, _Size] = {}
    for element in reversed(list(page.iter())):  # Children come before their parents.
        size = sizes[element] = _Size(len((element.text or "").strip()))
        for child in element:
            size.prose += sizes[child].prose + len((child.tail or "").strip())
            size.linked += sizes[child].linked
            size.links += sizes[child].links
        if element.tag == "a" and element.get("href"):
            sizes[element] = _Size(0, size.prose + size.linked, 1)
        elif element.tag in (*HEADINGS, "pre") or _is_data_table(element):
            sizes[element] = _Size(size.prose + size.linked)  # Links in these are content.
    return sizes


def _is_data_table(element: HtmlElement) -> bool:
    return element.tag == "table" and element.find(".//th") is not None


def _main(page: HtmlElement, sizes: dict[HtmlElement, _Size]) -> HtmlElement:
    """The innermost part that calls itself the content and holds nearly all that such parts do."""
    marked: list[HtmlElement] = [part for part in _MAIN(page) if sizes[part].prose]
    all_marked = set(marked)
    outermost = [part for part in marked if all_marked.isdisjoint(part.iterancestors())]
    whole = sum(sizes[part].prose for part in outermost)
    holding = [part for part in marked if sizes[part].prose >= 0.8 * whole]
    # A lone <article> may be a card beside the content.
    if not holding or (holding[0].tag == "article" and whole < 0.3 * sizes[page].prose):
        return page
    return holding[-1]


def _is_ornament(element: HtmlElement) -> bool:
    if not _ORNAMENTS.isdisjoint(element.get("class", "").split()):
        return True
    if element.tag != "a" or not element.get("href", "").startswith("#"):
        return False
    words = element.text_content().strip()
    return words in _ANCHOR_SIGNS or words.lower().startswith(("skip to ", "back to top"))


def _is_navigation(element: HtmlElement, size: _Size, whole: _Size) -> bool:
    if element.get("role") in _NAVIGATION_ROLES:
        return True
    if element.tag not in _CONTAINERS:
        return False
    # Wrappers have names such as "has-sidebar", and some pages are little but links.
    if size.prose > whole.prose / 2 and _looks_like_content(element, size, whole):
        return element.tag in ("footer", "aside") and size.prose < whole.prose
    linked = size.linked / (size.linked + size.prose or 1)
    is_index = size.links >= 20 and linked > 0.4 and size.prose < 30 * size.links
    if is_index or (size.links >= 3 and linked > 0.8):
        return next(element.iter("h1", "pre"), None) is None
    return _is_named_as_navigation(element, size)


def _looks_like_content(element: HtmlElement, size: _Size, whole: _Size) -> bool:
    is_most = size.prose >= min(_SHORT, 0.9 * whole.prose)
    signs = (*HEADINGS, "pre", "p") if is_most else (*HEADINGS, "pre")
    return next(element.iter(*signs), None) is not None


def _is_named_as_navigation(element: HtmlElement, size: _Size) -> bool:
    classes = element.get("class", "").lower()
    if element.tag == "header":
        # An article's header holds its title, and the site's holds a logo and a menu.
        in_content = next(element.iterancestors("main", "article", "section"), None) is not None
        return not in_content and (element.find(".//h1") is None or size.links > 0)
    if element.tag in ("footer", "aside"):
        return not NOTE.search(classes)
    # A section's id is made of its heading, which may well be "The File menu".
    is_section = element.tag == "section" or "sect" in classes
    names = classes if is_section else f"{classes} {element.get('id', '').lower()}"
    return bool(_NAVIGATION_NAMES.search(names)) and size.prose < max(_SHORT, 2 * size.linked)
