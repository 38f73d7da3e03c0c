import json
import re
from dataclasses import replace

import pytest
from agents.playing import element, screen
from agents.scripted_model import Do, Job, saying
from offline import records
from pytest import approx

import deskwork
from deskwork.agents.mindact import MindAct

TEA = [
    Do("type", "Search", "green tea", role="textbox"),
    Do("select", "Size", "Extra large"),
    Do("click", "Go", role="button"),
]


def tea(folder, write=records.write_json):
    task = records.tasks()[:1]
    return write(folder, task if write is records.write_json else records.flattened(task))


def marks_for(name, *actions):
    with deskwork.task(name) as env:
        looks = [env.step(action) for action in actions]
        assert not any(look.error or look.effect for look in looks)
        return [(m.right_element, approx(m.operation_f1)) for m in env.evaluate().marks]


def test_any_action_uses_up_a_step_and_the_rest_count_as_missed(tmp_path):
    name, go = tea(tmp_path), {"type": "hover", "element": 4}
    assert marks_for(name, "nonsense", {"type": "done"}, go) == [(0, 0), (0, 0), (1, 1)]
    assert marks_for(name, {"type": "type", "text": "tea\n"}) == [(0, 0.8), (0, 0), (0, 0)]


def test_a_point_is_right_anywhere_in_the_targets_box(tmp_path):
    skip, name = [{"type": "done"}] * 2, tea(tmp_path)
    assert marks_for(name, *skip, {"type": "click", "x": 400, "y": 60})[2] == (1, 1)
    assert marks_for(name, *skip, {"type": "click", "x": 300, "y": 60})[2] == (0, 1)


def test_a_run_reports_the_metrics_and_so_does_its_folder(command, tmp_path):
    (tmp_path / "last.py").write_text(
        "class Last:\n"
        "    def act(self, instruction, seen):\n"
        "        return {'type': 'click', 'element': seen.elements[-1].id}\n"
    )
    options = ["--agent=last.py:Last", "--out=run", "--json"]
    summary = command("run", records.write_parquet(tmp_path), *options).json
    assert [(e["status"], e["steps"]) for e in summary["episodes"]] == [
        ("failed", 3),
        ("passed", 1),
        ("failed", 2),
    ]
    found = summary["offline"]
    assert found["operation_f1"] == approx((1 / 3 + 1 + 1 / 2) / 3)
    assert (found["task_success"], found["no_positive"]) == (summary["success_rate"], 1)
    assert command("report", "run", "--json").json == summary
    assert "0 of 3 steps right" in command("report", "run").out


@pytest.mark.parametrize(
    ("write", "pictures"), [(records.write_json, 0), (records.write_parquet, 1)]
)
def test_seeact_is_given_the_references_history(command, server, tmp_path, write, pictures):
    server.script = Job(replace(TEA[0], value="my own words"), *TEA[1:])
    summary = command("run", tea(tmp_path, write), *server.arguments, "--json").json
    assert summary["offline"]["step_success"] == approx(2 / 3)
    plans = [request for request in server.requests if "What is the next action?" in request.text]
    assert [len(request.pictures) for request in plans] == [pictures] * 3
    assert plans[1].data_after("Your steps") == "1. [textbox] Search -> TYPE: green tea"
    for leak in ("my own words", "SELECT: Extra", "giveaway", "is_original"):
        assert leak not in plans[1].everything
    assert "SCROLL" not in plans[0].system


def test_direct_starts_afresh_on_each_screen(command, server, tmp_path):
    server.script = saying('{"type": "click", "element": 4}')
    summary = command("run", tea(tmp_path), "--agent=direct", *server.arguments, "--json").json
    assert summary["offline"]["step_success"] == approx(1 / 3)
    assert [len(request.turns) for request in server.requests] == [1, 1, 1]
    assert ["SELECT: Extra large" in r.system for r in server.requests] == [False, False, True]


@pytest.mark.parametrize("option", ["--grounding=marks", "--observation=som", "--agent=native"])
def test_what_needs_screenshots_is_refused_without_them(command, server, tmp_path, option):
    done = command("run", tea(tmp_path), *server.arguments, option, status=2)
    assert "needs screenshots" in done.err


def options_in(request):
    return dict(re.findall(r"^([B-F])\. (.*)", request.text, re.MULTILINE))


def test_mindact_does_a_task_from_text_alone(command, server, tmp_path):
    def script(request):
        step = TEA[request.data_after("The actions so far").count("->")]
        for letter, listing in options_in(request).items():
            if step.fits(listing):
                return f"{letter}.\nAction: {step.verb.upper()}\nValue: {step.value}"
        return "ELEMENT: A"

    server.script = script
    name = tea(tmp_path, records.write_parquet)
    assert command("run", name, "--agent=mindact", *server.arguments, "--json").json["passed"] == 1
    assert not any(request.pictures for request in server.requests)


def test_mindact_plays_the_best_fifty_in_rounds_of_five(server):
    def highest(request):
        options = options_in(request)
        return f"ELEMENT: {max(options, key=options.get)}\nACTION: CLICK"

    server.script = highest
    seen = screen(*(element(number, f"Item {number:02}") for number in range(60)))
    decision = MindAct(server.options()).act("Pick one.", seen)
    asked = [[*options_in(request).values()] for request in server.requests]
    # Each round of five takes four out of the queue, so 50 need twelve, and one of the last two.
    assert [*map(len, asked)] == [5] * 12 + [2]
    first_rounds = [listing for group in asked[:10] for listing in group]
    ranking = [candidate.partition("] ")[2] for candidate in decision.details["candidates"]]
    assert sorted(first_rounds) == sorted(ranking)
    assert first_rounds != ranking
    assert json.dumps(f"Item {decision.action.element:02}") in max(ranking)


def test_mindacts_last_pick_stands(server):
    seen = screen(*(element(number, f"Item {number}") for number in range(7)))
    server.script = saying("ELEMENT: C\nACTION: TYPE\nVALUE: `a b`", "ELEMENT: A")
    action = MindAct(server.options()).act("Pick one.", seen).action
    picked = options_in(server.requests[0])["C"]
    assert (f'button "Item {action.element}"', action.text) == (picked, "a b")
    assert MindAct(server.options()).act("Pick one.", seen).action.type == "fail"
