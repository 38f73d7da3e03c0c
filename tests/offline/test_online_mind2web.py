"""Online-Mind2Web's levels, its judge's folders, and what our own judge is told of an answer."""

import json

import pytest
from agents.playing import element, screen
from agents.scripted_model import ModelServer, saying

from deskwork.core.actions import Click, Done, Goto, Type
from deskwork.core.agent import Decision
from deskwork.core.outcome import Outcome
from deskwork.runs.judge import judge
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.run_folder import RunFolder
from deskwork.suites.selection import select

ANSWER = "It costs 12 euros."
SCREENS = [
    screen(element(1, "Find -> tea"), url="https://a.example/", colour="red"),
    screen(url="https://a.example/", error="Nothing has the focus.", colour="green"),
    screen(element(1, "Find -> tea"), url="https://b.example/", colour="blue"),
    screen(url="https://b.example/tea", colour="black"),
    screen(url="https://b.example/tea", colour="black"),
]
ACTIONS = [Type(text="a|b"), Goto(url="https://b.example/"), Click(element=1), Done(answer=ANSWER)]


@pytest.fixture
def run(tmp_path):
    rows = [
        {"task_id": name, "confirmed_task": "Price the tea.", "website": "https://a.example/"}
        | {"level": level, "reference_length": 6}
        for name, level in (("b1", "hard"), ("a2", "easy"), ("c3", "medium"))
    ]
    (tmp_path / "tasks.json").write_text(json.dumps(rows))
    run = RunFolder.create(tmp_path / "run", "direct", {}, {})
    for entry in select([f"web:{tmp_path}/tasks.json"]):
        folder = run.plan(entry.id, 0)
        folder.begin(entry.task.goal)
        for number, (action, seen) in enumerate(zip([None, *ACTIONS], SCREENS, strict=True)):
            folder.add_step(number, action and Decision(action, "I think."), seen, 0)
        status = "error" if entry.id == "web/c3" else "unscored"
        ended = {"ending": "done", "answer": ANSWER, "status": status, "facets": entry.facets}
        folder.finish(Outcome(task=entry.id, seed=0, **ended))
    run.close()
    return run


def test_a_report_is_broken_down_by_level(run, command):
    levels = command("report", run.path, "--json").json["by"]["level"]
    assert [level["name"] for level in levels] == ["easy", "medium", "hard"]


def test_the_export_is_what_webjudge_reads(run, command, tmp_path):
    said = command("export", run.path, run.path, "--online-mind2web", "--out=out", "--json").json
    assert sorted(said["tasks"]) == ["a2", "b1"]
    assert said["left_out"] == {"errors": 2, "further plays of a task": 2}
    result = json.loads((tmp_path / "out/a2/result.json").read_text())
    history = result.pop("action_history")
    assert result == {
        "schema_version": "online-mind2web-v2",
        "task": "Price the tea.",
        "task_id": "a2",
        "agent_final_answer": ANSWER,
        "reference_length": 6,
    }
    assert [step["action"] for step in history] == [
        'TYPE page -> type (text: "a/b") | FAILED',
        'page -> NAVIGATE -> goto (url: "https://b.example/") | SUCCESS',
        'CLICK coords(115, 12) -> click the button "Find → tea" | SUCCESS',
        f"TASK_COMPLETE -> ANSWER: {ANSWER}",
    ]
    assert history[1]["url"] == "https://b.example/"
    pictures = [(tmp_path / "out/a2/trajectory" / s["screenshot"]).read_bytes() for s in history]
    assert pictures == [seen.screenshot for seen in SCREENS[:4]]


def test_our_judge_gets_the_answer_once_as_a_claim_after_the_evidence(run):
    folder, outcome = next(iter(run.outcomes()))
    with ModelServer(saying('{"reason": "No screen shows it.", "verdict": "failed"}')) as server:
        assert not judge(EpisodeFolder(folder), outcome, server.options()).passed
    [request] = server.requests
    assert request.everything.count(ANSWER) == 1
    assert request.data_after("only a claim") == ANSWER
    assert request.text.index(ANSWER) > request.text.rindex("The screen ")
