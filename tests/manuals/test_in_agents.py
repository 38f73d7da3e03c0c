"""Passages in the three model agents' prompts, their searches, and the record of both."""

import json

import pytest
from agents.playing import screen
from agents.scripted_model import ModelServer, saying
from manuals.shelving import KITCHEN, add, page, write
from models.server import Provider
from models.wire import ANTHROPIC, claude, tool_use
from support import cli_json

from deskwork.agents.direct import Direct
from deskwork.agents.native import Native
from deskwork.agents.seeact import SeeAct
from deskwork.core.agent import AgentOptions
from deskwork.core.env import SCREEN_ACTIONS
from deskwork.core.errors import Fault, UsageError
from deskwork.manuals import shelf
from deskwork.manuals.budget import tokens
from deskwork.prompting.docs import Docs

TASK, SEEN = "Remove the limescale.", screen(text="A kitchen")
FIRST, SECOND = "Boil vinegar", "Hold the bell key"
# For each agent, its options and how its model searches and finishes.
AGENTS = {
    "seeact": (SeeAct, {}, "ACTION: SEARCH DOCS\nVALUE: `the timer`", "ACTION: TERMINATE"),
    "json": (Direct, {}, '{"type": "search_docs", "query": "the timer"}', '{"type": "done"}'),
    "pyautogui": (
        Direct,
        {"actions": "pyautogui", "abilities": SCREEN_ACTIONS | {"python"}},
        "I will look it up.\n```\nSEARCH DOCS: the timer\n```",
        "DONE",
    ),
}
RETRIEVED = "".join(
    f"Documentation Source:\nacme.com/{n}.txt\n\nDocumentation Title:\nPart {n} | Acme\n\n"
    f"Documentation Content:\nChunk {n}.\n\n  Its end.\n\n\n\n"
    for n in range(4)
)


@pytest.fixture(autouse=True)
def kitchen(warehouse, tmp_path):
    add(write(tmp_path / "docs", KITCHEN))


@pytest.fixture(scope="module")
def server():
    with ModelServer() as server:
        yield server


def retrieved(decision):
    return [
        (search["query"], [passage["source"] for passage in search["passages"]])
        for search in json.loads(json.dumps(decision.details)).get("docs", [])
    ]


@pytest.mark.parametrize("name", AGENTS)
def test_the_task_s_passages_are_shown_until_a_search_replaces_them(server, name):
    kind, options, searching, finishing = AGENTS[name]
    server.script = saying(searching, finishing)
    agent = kind(server.options(docs=["kitchen"], **options))
    first, second = agent.act(TASK, SEEN), agent.act(TASK, SEEN)
    before, after = server.requests[-2:]
    assert "in the tool's manual" in before.system
    assert FIRST in before.data_after("Passages from the manual")
    assert SECOND in after.data_after("Passages from the manual")
    assert SECOND not in before.everything and FIRST not in after.everything
    assert "The manual has these passages: Oven > Timer" in after.text
    assert (first.action.type, second.action.type) == ("wait", "done")
    assert retrieved(first) == [(TASK, ["kettle.md"]), ("the timer", ["oven.md"])]
    assert retrieved(second) == []


@pytest.mark.parametrize("name", AGENTS)
def test_without_a_manual_no_search_is_offered_or_done(server, name):
    kind, options, searching, _ = AGENTS[name]
    server.script = saying(searching)
    decision = kind(server.options(**options)).act(TASK, SEEN)
    assert "manual" not in server.requests[-1].system
    assert "could not be used" in decision.thought and retrieved(decision) == []


def test_the_native_agent_searches_with_a_tool():
    provider = Provider()
    try:
        provider.script(claude(tool_use("search_docs", query="the timer")), claude("Finished."))
        agent = Native(provider.options(ANTHROPIC, docs=["kitchen"]))
        first, second = agent.act(TASK, SEEN), agent.act(TASK, SEEN)
    finally:
        provider.close()
    assert FIRST in first.details["prompt"] and SECOND in second.details["prompt"]
    assert retrieved(first) == [(TASK, ["kettle.md"]), ("the timer", ["oven.md"])]


def shown(instruction=TASK, **options):
    return "".join(Docs(AgentOptions(**options)).show(instruction, lambda text: f"<<{text}>>"))


def test_the_budget_and_the_format(tmp_path):
    pages = {f"{n}.md": f"Use **vinegar** {n}. " + "Then wait. " * 90 for n in range(9)}
    add(write(tmp_path / "long", pages), "long")
    for budget, count in [(300, 1), (800, 3), (3000, 6)]:
        passages = shown("vinegar", docs=["long"], docs_tokens=budget).split("<<")[1][:-2]
        assert (tokens(passages) <= budget, passages.count("Source: ")) == (True, count)
    both = shown("boil vinegar", docs=["long", "kitchen"], docs_format="html")
    assert "<b>vinegar</b>" in both and "<h2>Descaling</h2>" in both


def test_passages_that_come_with_a_task_take_the_place_of_a_search(tmp_path):
    name = "retrieved_chunk_size_512_chunk_overlap_20_topk_4_embed_bge-large-en-v1.5"
    task = write(tmp_path / "task", {f"{name}.txt": RETRIEVED, f"{name}.md": RETRIEVED * 2})
    given = shown(docs=["auto"], task_passages=task)
    assert "Source: acme.com/3.txt\nTitle: Part 3 | Acme\nChunk 3.\n\n  Its end.>>" in given
    assert shown(docs=[str(task / f"{name}.txt")]) == given
    assert shown(docs=["auto", "kitchen"], task_passages=task) == given
    assert shown(docs=["auto"], task_passages=task, docs_format="markdown").count("Chunk") == 8
    assert shown(task_passages=task) == ""
    assert not Docs(AgentOptions(docs=["auto"], task_passages=task)).abilities


@pytest.mark.parametrize("kind", [SeeAct, Direct, Native])
def test_a_missing_manual_is_refused_before_anything_starts(kind, tmp_path):
    refusals = {
        "Nearest: kitchen": {"docs": ["kitchn"]},
        "needs a task with applications": {"docs": ["auto"]},
        "deskwork docs add superset": {"docs": ["auto"], "apps": ["superset"]},
        "does not begin with": {"docs": [str(tmp_path / "docs" / "oven.md")]},
    }
    for why, options in refusals.items():
        with pytest.raises(UsageError, match=why):
            kind.check_options(AgentOptions(**options))


def test_a_manual_that_is_lost_in_mid_episode_is_not_the_agent_s_failure():
    docs = Docs(AgentOptions(docs=["kitchen"]))
    shelf.remove("kitchen")
    with pytest.raises(Fault, match="harness"):
        docs.search("timer")


@pytest.mark.browser
def test_do_takes_a_manual(server, site, tmp_path):
    site.pages = {"/": page("kitchen")}
    server.script = saying("ACTION: TERMINATE")
    options = ["--url", site.url, "--docs", "kitchen", "--out", tmp_path / "run"]
    cli_json("do", TASK, *options, *server.arguments)
    assert FIRST in server.requests[-1].data_after("Passages from the manual")
