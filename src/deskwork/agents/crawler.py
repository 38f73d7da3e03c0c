"""The agent with no model and no goal: it follows links at random, depth first."""

import io
import random
import re
from collections import Counter, defaultdict
from collections.abc import Generator

from PIL import Image

from deskwork.core.actions import Action, Back, Click, CloseTab, Dialog, Done, Goto, Scroll
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.observation import Element, Observation

# A feed has no end.
MAX_SCROLLS = 30
SCROLL_SCREENS = 0.8

# Yields each decision, is sent the screen that follows it, and returns the last screen.
Walk = Generator[Decision, Observation, Observation]


class Crawler:
    needs = frozenset({"click", "scroll", "back", "goto", "close_tab", "dialog"})

    def __init__(self, options: AgentOptions | None = None) -> None:
        self._walk: Walk | None = None
        self._random = random.Random()
        self._pages: set[str] = set()
        # For each link's name, how often it has led to each page.
        self._destinations: defaultdict[str, Counter[str]] = defaultdict(Counter)

    @classmethod
    def check_options(cls, options: AgentOptions) -> None:
        """It uses none of them."""

    def act(self, instruction: str, seen: Observation) -> Decision:
        try:
            if self._walk:
                return self._walk.send(seen)
            self._random.seed(instruction)
            self._walk = self._explore(seen)
            return next(self._walk)
        except StopIteration:
            return Decision(Done(answer=f"Pages visited: {len(self._pages)}."), "No link is left.")

    def _explore(self, seen: Observation) -> Walk:
        """Follow every link of this page, from the top down."""
        self._pages.add(_page(seen))
        tried: set[tuple[str, ...]] = set()
        scrolls = 0
        while True:
            if links := [e for e in seen.elements if self._is_new(e) and _key(e) not in tried]:
                tried.add(_key(link := self._random.choice(links)))
                seen = yield from self._follow(link, seen)
                continue
            if scrolls == MAX_SCROLLS:
                return seen
            scrolls, before = scrolls + 1, seen
            down = Scroll(dy=round(Image.open(io.BytesIO(seen.screenshot)).height * SCROLL_SCREENS))
            seen = yield from _take(down, "Scroll down for more links.")
            if _layout(seen) == _layout(before):
                return seen

    def _follow(self, link: Element, home: Observation) -> Walk:
        """Click a link, explore where it leads if that is new, and come back."""
        seen = yield from _take(Click(element=link.id), f"Follow {link}.")
        in_new_tab = "Another tab came to the front" in (seen.effect or "")
        if not seen.error:
            self._destinations[link.name][_page(seen)] += 1
            if _page(seen) not in self._pages:
                seen = yield from self._explore(seen)
        if in_new_tab:
            seen = yield from _take(CloseTab(), "Close the tab that the link opened.")
        elif seen.url != home.url:
            seen = yield from _take(Back(), "Go back.")
        if home.url and _page(seen) != _page(home):
            seen = yield from _take(Goto(url=home.url), "Return by address.")
        return seen

    def _is_new(self, element: Element) -> bool:
        # A link's address cannot be seen. One that has led to the same page twice is taken for
        # part of the site's menu, whereas "Next" leads somewhere else each time.
        led_to = self._destinations[element.name]
        is_menu = len(led_to) == 1 and led_to.total() > 1
        return element.role == "link" and element.enabled and not is_menu


def _take(action: Action, thought: str) -> Walk:
    seen = yield Decision(action, thought)
    while re.search(r"^Dialog \(", seen.text, re.MULTILINE) and not seen.error:
        seen = yield Decision(Dialog(accept=False), "Dismiss the dialog.")
    return seen


def _page(seen: Observation) -> str:
    """The address without its fragment, unless the fragment is an application's route."""
    return re.sub(r"#(?![/!]).*", "", seen.url or "")


def _key(link: Element) -> tuple[str, ...]:
    """What tells a link from the others on its page, and outlasts a reload as its id does not."""
    return link.name, *link.context.values()


def _layout(seen: Observation) -> list[object]:
    return [*(element.box for element in seen.elements), *(text.box for text in seen.texts)]
