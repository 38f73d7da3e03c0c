"""Crawling a site from one page, or reading the pages that its sitemap lists."""

import hashlib
import logging
import re
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from httpx2 import URL
from lxml import etree

from deskwork.core.errors import SetupError
from deskwork.manuals.document import (
    NOT_A_PAGE,
    Document,
    Kind,
    Skipped,
    UnreadablePageError,
    kind_of,
)
from deskwork.manuals.reading.content import parse_html
from deskwork.manuals.reading.decoding import text_of
from deskwork.manuals.sources.fetching import REDIRECTS, Fetcher, joined
from deskwork.manuals.sources.files import is_unread
from deskwork.manuals.sources.visits import Answer

MAX_PAGES = 20_000
# Calendars and search forms lead to one path with queries without end.
MAX_QUERIES = 100
MAX_ADDRESS = 2000
MAX_SITEMAP_BYTES = 50 << 20

_ASSET = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|ico|css|js|json|pdf|epub|zip|gz|tgz|bz2|xz|whl|jar|exe|dmg|deb"
    r"|mp4|webm|mp3|woff2?|ttf|csv|parquet|ipynb|xlsx?|docx?|od[st])$",
    re.IGNORECASE,
)
_SITEMAP = re.compile(rb"<(\w+:)?(urlset|sitemapindex)[\s>]")


def crawl(fetcher: Fetcher, max_pages: int) -> Iterator[Document | Skipped]:
    return _Crawl(fetcher).run(max_pages)


class _Crawl:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._start = fetcher.start
        self._waiting = deque([fetcher.start])
        self._known = {fetcher.start}
        self._queries: Counter[str] = Counter()
        self._bodies: set[bytes] = set()
        # Only addresses below this path are asked for.
        self._folder = _folder(fetcher.start)
        self._follows_links = True

    def run(self, max_pages: int) -> Iterator[Document | Skipped]:
        for _ in range(max_pages):
            if not self._waiting:
                return
            url = self._waiting.popleft()
            try:
                if page := self._visit(url):
                    yield page
            except UnreadablePageError as error:
                if url == self._start:
                    raise SetupError(f"Cannot begin at {url}: {error}.") from None
                yield Skipped(str(url), str(error))
        if self._waiting:
            logging.getLogger("deskwork").warning(
                f"The crawl stopped at its limit of {max_pages:,} addresses. --max-pages raises it."
            )
            yield from (Skipped(str(url), "past the limit of pages") for url in self._waiting)

    def _visit(self, url: URL) -> Document | None:
        answer = self._fetcher.get(url)
        if answer.status in REDIRECTS:
            self._redirect(url, joined(url, answer.headers.get("location")))
            return None
        if answer.status != 200:
            what = "dead link" if answer.status in (404, 410) else "refused"
            raise UnreadablePageError(f"{what} ({answer.status})")
        if (url == self._start or not self._follows_links) and (listed := _sitemap(answer.body)):
            self._follows_links, self._folder = False, "/"
            for link in listed:
                self._add(joined(url, link))
            return None
        page = Document(str(url), _kind(url, answer), answer.body, answer.charset)
        # A page that is served at every address would lead on for ever by its relative links.
        digest = hashlib.sha256(answer.body).digest()
        if self._follows_links and digest not in self._bodies:
            self._bodies.add(digest)
            for target in _links(url, page):
                if target and not _ASSET.search(target.path):
                    self._add(target)
        return page

    def _redirect(self, url: URL, target: URL | None) -> None:
        if not target or not self._fetcher.is_on_site(target):
            where = f", to {target}" if url == self._start else ""
            raise UnreadablePageError(f"redirected off the site{where}")
        if url == self._start:
            self._start = target
            if target.path == f"{url.path}/" or not target.path.startswith(self._folder):
                self._folder = _folder(target)
        self._add(target)

    def _add(self, url: URL | None) -> None:
        if not url or not self._fetcher.is_on_site(url) or not url.path.startswith(self._folder):
            return
        if url.query and kind_of(url.path) and url != self._start:
            url = url.copy_with(query=None)  # A file is the same whatever the query.
        if url in self._known or len(str(url)) > MAX_ADDRESS:
            return
        if any(map(is_unread, url.path.removeprefix(self._folder).split("/"))):
            return
        self._queries[url.path] += 1
        if self._queries[url.path] <= MAX_QUERIES or not self._follows_links:
            self._known.add(url)
            self._waiting.append(url)


def _folder(url: URL) -> str:
    return url.path.rpartition("/")[0] + "/"


def _kind(url: URL, answer: Answer) -> Kind:
    served = answer.headers.get("content-type", "").partition(";")[0].strip().lower()
    if served in ("text/html", "application/xhtml+xml"):
        return "html"
    if kind := kind_of(url.path):
        return kind
    if served == "text/markdown":
        return "markdown"
    if served == "text/plain" and not PurePosixPath(url.path).suffix:
        return "text"
    raise UnreadablePageError(NOT_A_PAGE)


def _links(url: URL, page: Document) -> list[URL | None]:
    if page.kind != "html":
        # Such as an llms.txt, which lists a site's pages in Markdown.
        links = re.findall(r"\]\(([^()\s]+)\)", text_of(page))
        return [joined(url, link) for link in links]
    root = parse_html(text_of(page))
    bases = [joined(url, base.get("href")) for base in root.iter("base")]
    links = [link.get("href") or link.get("src") for link in root.iter("a", "area", "frame")]
    for meta in root.iter("meta"):
        if meta.get("http-equiv", "").lower() == "refresh":
            links += re.findall(r"""(?i)url=["']?([^"']+)""", meta.get("content", ""))
    distinct = dict.fromkeys(link.partition("#")[0] for link in links if link)
    return [joined(next(filter(None, bases), url), link) for link in distinct]


def _sitemap(body: bytes) -> list[str]:
    """The addresses that it lists, if it is a sitemap or an index of them."""
    with suppress(zlib.error):
        body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_SITEMAP_BYTES)
    if not _SITEMAP.search(body[:2000]):
        return []
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(body.strip(), parser)
    return [] if root is None else [place.text or "" for place in root.iterfind("*/{*}loc")]
