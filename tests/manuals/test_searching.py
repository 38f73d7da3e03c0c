"""Searching, and the commands."""

import signal
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from manuals.shelving import KITCHEN, add, found, page, write
from support import COMMAND, cli, cli_json

from deskwork.core.errors import UsageError
from deskwork.manuals import shelf
from deskwork.manuals.budget import fitted
from deskwork.manuals.searching import search


@pytest.fixture
def kitchen(tmp_path):
    add(folder := write(tmp_path / "docs", KITCHEN), embed=True)
    return folder


def test_meaning_finds_what_words_cannot_and_words_find_an_exact_name(kitchen):
    assert found("my milk is too warm", by="words") == []
    assert found("my milk is too warm in storage")[0] == "fridge.md"
    assert found("max_speed_rpm")[0] == "mixer.md"


def test_a_rare_word_wins_wherever_it_stands(tmp_path):
    filler = "The oven has a door, a lamp and two shelves. " * 20
    pages = {f"{n}.md": f"# Error {n}\nWhat this error code means." for n in range(30)}
    add(
        write(tmp_path / "docs", pages | {"oven.md": f"{filler} It may show ZX417, or #DOOR/X."}),
        embed=True,
    )
    assert found("ZX417")[0] == "oven.md"
    for name in ("ZX417", "#DOOR/X"):
        assert found(f"what does the error code {name} mean")[0] == "oven.md"


def test_a_row_deep_in_a_table_is_found_and_shown(tmp_path):
    rows = "\n".join(f"| E{n} | Fault number {n} of the oven |" for n in range(2000))
    add(write(tmp_path / "docs", KITCHEN | {"codes.md": f"| Code | Meaning |\n|-|-|\n{rows}"}))
    [whole] = search(["kitchen"], "E1500")
    assert whole.text.count("\n") == 2000
    [shown] = fitted([whole], 2000)
    assert "E1500 | Fault number 1500" in shown.text and shown.text.endswith("is shown.)")


def test_one_page_does_not_take_every_place_unless_it_is_alone(tmp_path):
    long = "\n".join(f"## Part {n}\nSet timer {n}." for n in range(9))
    add(write(tmp_path / "docs", {"long.md": long}))
    assert found("set timer") == ["long.md"] * 4
    add(write(tmp_path / "docs", KITCHEN | {"wok.md": "## Part\nSet the timer for frying."}))
    assert "wok.md" in found("set timer")


OPERATORS = [
    '"',
    "'",
    "*",
    "(",
    ")",
    "NEAR",
    "NOT",
    "OR",
    "AND",
    "title:",
    "^",
    "-",
    "+",
    "_",
    "\0",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.lists(st.sampled_from([*OPERATORS, " ", "\udcff"]) | st.text(max_size=3)).map(" ".join))
def test_operators_in_a_query_are_only_text(kitchen, noise):
    assert "oven.md" in found(f"{noise} timer", by="words", top=9)
    assert len(found(noise)) <= 4


def test_without_the_model_words_still_work(kitchen, monkeypatch, tmp_path, caplog):
    (tmp_path / "no-model").mkdir()
    monkeypatch.setenv("DESKWORK_EMBEDDER", str(tmp_path / "no-model"))
    assert found("timer") == ["oven.md"]
    assert caplog.text.count("by words alone") == 1
    add(write(kitchen, {"wok.md": "A wok."}), embed=True)
    assert (found("wok"), shelf.describe("kitchen")["model"]) == (["wok.md"], None)
    with pytest.raises(UsageError, match="only be searched by words"):
        found("wok", by="meaning")
    monkeypatch.delenv("DESKWORK_EMBEDDER")
    assert add(kitchen, embed=True).embedded == 1


def test_episodes_can_search_at_once(kitchen):
    with ThreadPoolExecutor(4) as pool:
        firsts = list(pool.map(lambda query: found(query)[0], ["timer", "crumbs"] * 8))
    assert firsts == ["oven.md", "toaster.md"] * 8


def test_a_damaged_or_later_index_is_named(kitchen):
    with closing(sqlite3.connect(shelf.index_of("kitchen"))) as db:
        db.execute("PRAGMA user_version = 99")
    for attempt in (lambda: found("timer"), lambda: add(kitchen)):
        with pytest.raises(UsageError, match=r"format 99.*Upgrade"):
            attempt()
    shelf.index_of("kitchen").write_bytes(b"rubbish" * 999)
    with pytest.raises(UsageError, match="docs remove kitchen"):
        found("timer")
    shelf.remove("kitchen")
    assert add(kitchen).read == 5


@pytest.mark.parametrize("name", ["", "..", "../apps", "a/b", "auto", "x" * 99])
def test_a_name_is_never_a_path(name):
    with pytest.raises(UsageError, match="cannot name a manual"):
        shelf.remove(name)


@pytest.mark.slow
def test_the_commands(tmp_path):
    write(tmp_path / "docs", KITCHEN | {"empty.md": ""})
    added = cli("docs", "add", "kitchen", "docs", "--no-embed", cwd=tmp_path)
    assert (
        "6 passages from 5 pages" in added.stdout and "Skipped 1, empty: empty.md" in added.stdout
    )
    assert cli_json("docs", "add", "kitchen", "--no-embed")["unchanged"] == 5
    assert cli_json("docs", "search", "kitchen", "--limescale", "--format", "markdown") == [
        {
            "source": "kettle.md",
            "title": "Kettle",
            "text": "## Descaling\n\nBoil vinegar to remove limescale.",
            "headings": ["Descaling"],
            "anchor": "descaling",
            "manual": "kitchen",
        }
    ]
    wrong = cli("docs", "search", "kitchn", "timer")
    assert wrong.returncode == 2 and "Nearest: kitchen" in wrong.stderr
    assert [manual["source"] for manual in cli_json("docs", "list")] == [str(tmp_path / "docs")]
    assert cli("docs", "remove", "kitchen").returncode == 0
    assert shelf.names() == [] and (tmp_path / "docs" / "oven.md").exists()


def test_a_killed_add_leaves_the_old_index(tmp_path, site):
    add(write(tmp_path / "docs", KITCHEN))
    reached, killed = threading.Event(), threading.Event()

    def hang():
        reached.set()
        killed.wait(120)
        return page("pan")

    site.pages = {"/": page("wok", "a", "b"), "/a": page("grill"), "/b": hang}
    with subprocess.Popen([*COMMAND, "docs", "add", "kitchen", site.url, "--rate=99"]) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    assert process.returncode == -signal.SIGKILL
    assert (found("timer"), found("wok")) == (["oven.md"], [])
    assert add(site.url).removed == 5
    assert site.asked.count("/a") == 1
