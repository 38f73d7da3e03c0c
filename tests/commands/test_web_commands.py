"""`look`, and the MiniWoB suite."""

import re
import socket

import pytest
from PIL import Image
from support import FORM, act, cli, cli_json, one

import deskwork


@pytest.mark.browser
def test_look_prints_the_text_and_saves_the_marked_picture(tmp_path):
    done = cli("look", FORM.with_suffix(".html"), "--size=800x600", cwd=tmp_path)
    assert re.search(r'\[\d+\] button "Delete"', done.stdout)
    assert Image.open(tmp_path / "look.png").size == (800, 600)


@pytest.mark.browser
def test_look_names_a_refused_connection(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = cli("look", f"http://127.0.0.1:{closed.getsockname()[1]}", cwd=tmp_path)
    assert done.returncode == 1
    assert "refused" in done.stderr.lower()


@pytest.mark.slow
def test_all_of_miniwob_is_listed():
    assert len(cli_json("tasks", "miniwob")) == 130


@pytest.mark.browser
def test_the_seed_chooses_the_problem():
    def asked(seed):
        with deskwork.task("miniwob/enter-text", seed=seed) as env:
            return env.instruction

    assert asked(1) == asked(1) != asked(2)


@pytest.mark.browser
def test_a_right_answer_scores_after_the_pages_own_time_limit():
    with deskwork.task("miniwob/enter-text") as env:
        word = env.instruction.split('"')[1]
        act(env, "wait", seconds=env.run_script("core.EPISODE_MAX_TIME") / 1000 + 0.5)
        act(env, "type", one(env.observe(), "textbox"), text=word)
        assert (env.finished, env.evaluate().score) == (False, 0)
        act(env, "click", "Submit")
        assert (env.finished, env.evaluate().score) == (True, 1)


@pytest.mark.browser
def test_a_wrong_answer_fails_and_there_is_no_second_try():
    with deskwork.task("miniwob/enter-text") as env:
        act(env, "click", "Submit")
        assert "has ended" in env.step({"type": "click", "x": 100, "y": 200}).error
        assert env.evaluate().checks[0].found == "-1"
        assert "not allowed" in env.step({"type": "goto", "url": "file:///"}).error


@pytest.mark.browser
def test_an_episode_ends_when_the_page_does(tmp_path):
    (tmp_path / "clicker.py").write_text(
        "import deskwork\nclass Clicker:\n    def act(self, instruction, seen):\n"
        "        return {'type': 'click', 'element': deskwork.locate(instruction, seen).id}\n"
    )
    summary = cli_json("run", "miniwob/click-button", "--agent=clicker:Clicker", cwd=tmp_path)
    [episode] = summary["episodes"]
    assert (episode["status"], episode["steps"], episode["ending"]) == ("passed", 1, "finished")
