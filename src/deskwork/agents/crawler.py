"""The agent with no model and no goal: it follows links at random, depth first."""

import io
import random
import re
from collections import Counter, defaultdict
from collections.abc import Generator, Hashable

from PIL import Image

from deskwork.core.actions import Action, Back, Click, CloseTab, Dialog, Done, Goto, Scroll
from deskwork.core.agent import AgentOptions, Decision
from deskwork.core.observation import Element, Observation

# A feed has no bottom, and a calendar has no last page.
MAX_SCROLLS = 30
MAX_DEPTH = 100
SCROLL_SCREENS = 0.8

# Yields each decision, is sent the screen that follows it, and returns the last screen.
Walk = Generator[Decision, Observation, Observation]


class Crawler:
    needs = frozenset({"click", "scroll", "back", "goto", "close_tab", "dialog"})

    def __init__(self, options: AgentOptions | None = None) -> None:
        # It uses no option. Taking them lets it stand in for a model agent in any command.
        self._walk: Walk | None = None
        self._random = random.Random()
        self._pages: set[str] = set()
        # For each link's name, the pages that it has led from and to.
        self._trips: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)

    def act(self, instruction: str, seen: Observation) -> Decision:
        try:
            if self._walk:
                return self._walk.send(seen)
            self._random.seed(instruction)
            self._walk = self._explore(seen)
            return next(self._walk)
        except StopIteration:
            return Decision(Done(answer=f"Pages visited: {len(self._pages)}."), "No link is left.")

    def _explore(self, seen: Observation, depth: int = 0) -> Walk:
        """Follow every link of this page, from the top down."""
        self._pages.add(_page(seen))
        tried: set[Hashable] = set()
        scrolls = 0
        while True:
            links = _links(seen)
            if fresh := [k for k in links if k not in tried and not self._is_menu(links[k])]:
                tried.add(key := self._random.choice(fresh))
                seen = yield from self._follow(links[key], seen, depth)
                continue
            if scrolls == MAX_SCROLLS:
                return seen
            scrolls, before = scrolls + 1, seen
            down = Scroll(dy=round(Image.open(io.BytesIO(seen.screenshot)).height * SCROLL_SCREENS))
            seen = yield from _take(down, "Scroll down for more links.")
            if _layout(seen) == _layout(before):
                return seen

    def _follow(self, link: Element, home: Observation, depth: int) -> Walk:
        """Click a link, explore where it leads if that is new, and come back."""
        seen = yield from _take(Click(element=link.id), f"Follow {link}.")
        in_new_tab = "Another tab came to the front" in (seen.effect or "")
        if not seen.error:
            self._trips[link.name].add((_page(home), _page(seen)))
            if _page(seen) not in self._pages and depth < MAX_DEPTH:
                seen = yield from self._explore(seen, depth + 1)
        if in_new_tab:
            seen = yield from _take(CloseTab(), "Close the tab that the link opened.")
        elif seen.url != home.url:
            seen = yield from _take(Back(), "Go back.")
        if home.url and _page(seen) != _page(home):
            seen = yield from _take(Goto(url=home.url), "Return by address.")
        return seen

    def _is_menu(self, link: Element) -> bool:
        # A link's address cannot be seen. One that has led from two pages to one is taken for
        # part of the site's menu, whereas "Next" leads somewhere else each time.
        trips = self._trips[link.name]
        return len(trips) > 1 and len({to for _, to in trips}) == 1


def _take(action: Action, thought: str) -> Walk:
    seen = yield Decision(action, thought)
    while re.search(r"^Dialog \(", seen.text, re.MULTILINE) and not seen.error:
        seen = yield Decision(Dialog(accept=False), "Dismiss the dialog.")
    return seen


def _page(seen: Observation) -> str:
    """The address without its fragment, unless the fragment is an application's route."""
    return re.sub(r"#(?![/!]).*", "", seen.url or "")


def _links(seen: Observation) -> dict[Hashable, Element]:
    """The links in sight, by a key that outlasts a reload as an id does not."""
    links: dict[Hashable, Element] = {}
    namesakes: Counter[Hashable] = Counter()
    for element in seen.elements:
        if element.role == "link" and element.enabled:
            looks = (element.name, *element.context.values())
            namesakes[looks] += 1
            links[looks, namesakes[looks]] = element
    return links


def _layout(seen: Observation) -> list[object]:
    return [*(element.box for element in seen.elements), *(text.box for text in seen.texts)]
