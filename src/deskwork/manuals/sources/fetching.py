"""Asking one site for pages, politely: one at a time, at a set rate, and as robots.txt allows."""

import time
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Self

import httpx2
import tenacity
from protego import Protego

from deskwork.core.errors import SetupError, UsageError
from deskwork.manuals.document import MAX_PAGE_BYTES, TOO_LARGE, UnreadablePageError
from deskwork.manuals.sources.visits import Answer, Visits

ROBOT = "Deskwork"
TRIES = 3
MAX_SECONDS = 60
MAX_REDIRECTS = 5
# So many addresses in a row without an answer mean that the site is down.
MAX_FAILURES = 5
REDIRECTS = (301, 302, 303, 307, 308)

_KEPT_HEADERS = ("content-type", "etag", "last-modified", "location", "retry-after")
_BUSY = (429, 502, 503, 504)


class Fetcher:
    def __init__(self, address: str, rate: float, visits: Visits) -> None:
        try:
            given = httpx2.URL(address)
        except httpx2.InvalidURL as error:
            raise UsageError(f"{address} is not a web address: {error}") from None
        if not given.host:
            raise UsageError(f"{address} names no host.")
        self.start = given.copy_with(userinfo=b"", raw_path=given.raw_path)
        self._pause = 1 / rate
        self._visits = visits
        self._next_request = 0.0
        self._failures = 0
        self._trouble = ""
        self._client = httpx2.Client(
            headers={"User-Agent": f"{ROBOT}/{version('deskwork')}"},
            auth=(given.username, given.password) if given.userinfo else None,
            timeout=20,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def is_on_site(self, url: httpx2.URL) -> bool:
        same_place = (url.host, url.port) == (self.start.host, self.start.port)
        return same_place and url.scheme in (self.start.scheme, "https")

    def get(self, url: httpx2.URL) -> Answer:
        """The answer, which may be a redirect, or `UnreadablePageError`."""
        if not self._robots.can_fetch(str(url), ROBOT):
            raise UnreadablePageError("forbidden by robots.txt")
        last, stands = self._visits.last(str(url))
        if last and stands and last.status < 400:
            return last
        answer = self._ask(url, _if_changed(last))
        if answer is None or answer.status >= 500 or answer.status in _BUSY:
            self._failures += 1
            if self._failures == MAX_FAILURES:
                raise SetupError(f"{self.start.host} has stopped answering. Add again to resume.")
            if last:  # A passing fault must not take a page out of the manual.
                return last
            raise UnreadablePageError(f"server error {answer.status}" if answer else "no answer")
        self._failures = 0
        answer = last if last and answer.status == 304 else answer
        self._visits.keep(str(url), answer)
        return answer

    def download(self, path: Path, limit: int) -> None:
        """Save the one file that the address names."""
        try:
            with self._client.stream("GET", self.start, follow_redirects=True) as response:
                if not response.is_success:
                    raise SetupError(f"{self.start} answered {response.status_code}.")
                with path.open("wb") as file:
                    for chunk in response.iter_bytes():
                        if file.tell() + len(chunk) > limit:
                            raise UsageError(f"{self.start} passes the limit of {limit >> 30} GB.")
                        file.write(chunk)
        except httpx2.HTTPError as error:
            raise SetupError(f"Cannot download {self.start}: {error}") from None

    @cached_property
    def _robots(self) -> Protego:
        url = self.start.join("/robots.txt")
        answer = self._ask(url, {})
        for _ in range(MAX_REDIRECTS):
            moved = (
                answer
                and answer.status in REDIRECTS
                and joined(url, answer.headers.get("location"))
            )
            if moved and self.is_on_site(url := moved):
                answer = self._ask(url, {})
        # RFC 9309: a missing file allows everything, and one that cannot be had allows nothing.
        if answer is None or answer.status >= 500 or answer.status in _BUSY:
            why = f"it answered {answer.status}" if answer else self._trouble
            raise SetupError(f"Cannot read {url}, so the site is not crawled: {why}.")
        rules = Protego.parse(answer.body.decode("utf-8-sig", "replace") * (answer.status == 200))
        self._pause = max(self._pause, rules.crawl_delay(ROBOT) or 0)
        self._next_request = time.monotonic() + self._pause
        return rules

    def _ask(self, url: httpx2.URL, headers: dict[str, str]) -> Answer | None:
        return tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda answer: not answer or answer.status in _BUSY),
            stop=tenacity.stop_after_attempt(TRIES),
            after=self._back_off,
            retry_error_callback=_last_answer,
        )(self._attempt, url, headers)

    def _back_off(self, state: tenacity.RetryCallState) -> None:
        """The wait holds for the whole site, so it is kept after the last attempt too."""
        answer = _last_answer(state)
        asked = answer.headers.get("retry-after", "") if answer else ""
        wait = int(asked) if asked.isdecimal() else self._pause * 4 ** (state.attempt_number - 1)
        self._next_request = time.monotonic() + max(self._pause, min(wait, MAX_SECONDS))

    def _attempt(self, url: httpx2.URL, headers: dict[str, str]) -> Answer | None:
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._pause
        try:
            return self._request(url, headers)
        except httpx2.HTTPError as error:
            self._trouble = str(error) or type(error).__name__
            return None

    def _request(self, url: httpx2.URL, headers: dict[str, str]) -> Answer:
        deadline, body = time.monotonic() + MAX_SECONDS, bytearray()
        with self._client.stream("GET", url, headers=headers) as response:
            kept = {name: value for name in _KEPT_HEADERS if (value := response.headers.get(name))}
            is_media = kept.get("content-type", "").startswith(("image/", "video/", "audio/"))
            for chunk in () if is_media else response.iter_bytes():
                body += chunk
                if len(body) > MAX_PAGE_BYTES:
                    raise UnreadablePageError(TOO_LARGE)
                if time.monotonic() > deadline:
                    raise UnreadablePageError(f"slower than {MAX_SECONDS} s")
            return Answer(response.status_code, kept, bytes(body))


def joined(base: httpx2.URL, link: str | None) -> httpx2.URL | None:
    """Where a link leads, less its fragment. None if it is malformed."""
    try:
        url = base.join((link or "").strip().partition("#")[0])
        return url.copy_with(fragment=None, raw_path=url.raw_path) if url.host else None
    except (httpx2.InvalidURL, ValueError):
        return None


def _last_answer(state: tenacity.RetryCallState) -> Answer | None:
    return state.outcome.result() if state.outcome else None


def _if_changed(last: Answer | None) -> dict[str, str]:
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    known = last.headers if last and last.status == 200 else {}
    return {
        ask: known[name] for name, ask in names.items() if name in known and known[name].isascii()
    }
