import pytest
from agents.playing import element, screen

from deskwork.agents.crawler import MAX_SCROLLS, Crawler
from deskwork.core.actions import Done

pytestmark = pytest.mark.browser


def test_it_reaches_every_page_agrees_to_nothing_and_ends(visit):
    player = visit("site.html?home")
    player.play(Crawler(), limit=80)
    visited = set(player.env.run_script("localStorage.visits").split()[1:])
    assert visited == {"home", "about", "popup", "footer", "page1", "page2", "page3", "page4"}
    assert player.env.conclusion == Done(answer="Pages visited: 8.")
    assert player.seen.url.endswith("?home") and "Tabs:" not in player.seen.text
    assert player.errors == []


def test_its_order_is_random_but_repeatable():
    seen = screen(*(element(n, "More", "link") for n in range(1, 9)), element(9, "Buy"))

    def order(instruction):
        crawler = Crawler()
        return [crawler.act(instruction, seen).action.element for _ in range(8)]

    assert order("one") == order("one") != order("two")
    assert sorted(order("one")) == [*range(1, 9)]


def test_it_leaves_a_feed_that_has_no_end():
    crawler = Crawler()
    feed = [screen(element(n, "Like"), size=(80, 60)) for n in range(MAX_SCROLLS + 1)]
    assert [crawler.act("", seen).action.type for seen in feed][-2:] == ["scroll", "done"]
