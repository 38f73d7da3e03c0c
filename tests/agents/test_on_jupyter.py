"""One job of several steps in a real JupyterLab, judged by the task's own checker."""

import sys

import pytest
from agents.playing import Person, Player
from agents.scripted_model import Do, Job, saying
from support import act, eventually, one

import deskwork
from deskwork.agents.direct import Direct
from deskwork.agents.seeact import SeeAct

pytestmark = pytest.mark.app


@pytest.fixture(scope="module")
def lab():
    with deskwork.task("jupyter/mend-notebook", size=(1280, 900)) as env:
        yield env


@pytest.fixture
def player(lab):
    """The notebook, broken again if the last test mended it."""
    if (seen := lab.observe()).shows(lab.task.finding()):
        act(lab, "type", one(seen, "textbox", value="groupby"), text="shipments.groupby")
        act(lab, "click", "Edit")
        act(lab, "click", "Clear Outputs of All Cells")
        act(lab, "press", keys="ctrl+s")
    eventually(lambda: not lab.evaluate().passed)
    return Player(lab)


def mending(task):
    return (
        Do("type", "groupby", task.cells(task.column)[2].source, role="textbox"),
        Do("click", "Run", role="menu"),
        Do("click", "Run All Cells", role="menu"),
        Do("press", value="ctrl+s", after=task.finding()),
        Do("done", value=r"Heaviest: (\w+) with"),
    )


def mend(player, server, agent):
    lab = player.env
    server.script = Job(*mending(lab.task), sight=player.sight)
    last = player.play(agent, lab.instruction)[-1]
    assert last.action.type == "done", last.thought
    assert lab.conclusion.answer == lab.task.finding().split()[1]
    verdict = lab.evaluate()  # Once, straight after `done`, as an episode does.
    assert verdict.passed, verdict.checks


@pytest.mark.parametrize(
    "grounding", ["choices", "attributes", "annotation", "marks", "local", "human"]
)
def test_seeact(player, server, monkeypatch, capsys, grounding):
    monkeypatch.setattr(sys, "stdin", Person(mending(player.env.task), capsys))
    mend(player, server, SeeAct(server.options(grounding=grounding)))


@pytest.mark.parametrize(
    "options",
    [{"actions": "json"}, {"actions": "pyautogui", "observation": "som", "image_edge": 800}],
    ids=["json", "pyautogui"],
)
def test_direct(player, server, options):
    mend(player, server, Direct(server.options(abilities=player.env.abilities, **options)))


def test_points_in_code_are_converted_once_however_they_are_given(lab, server):
    moves = ["moveTo(500, 500)", "moveTo(x=250, y=700)", "moveTo((500, 500))", "move(100, -100)"]
    where = "print(pyautogui.platformModule._position())"
    code = "\n".join(f"pyautogui.{move}; {where}" for move in moves)
    server.script = saying(f"```python\n{code}\nprint(*pyautogui.position())\n```")
    options = {"actions": "pyautogui", "coordinates": "thousandths", "abilities": lab.abilities}
    seen = lab.step(Direct(server.options(**options)).act("Move.", lab.observe()).action)
    assert seen.error is None
    assert seen.output.splitlines() == [
        "(640, 450)",
        "(320, 630)",
        "(640, 450)",
        "(768, 360)",
        "600 400",
    ]
