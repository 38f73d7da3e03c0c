"""The route through a terminal: noting it, and closing it."""

import pytest
from support import FORM, NOTE, act, cli_json, eventually

import deskwork

pytestmark = pytest.mark.desktop

SIZE = (800, 600)


def test_typing_in_a_terminal_is_noted_and_a_cli_task_keeps_its_shell(tmp_path):
    summary = cli_json("run", NOTE, "--agent=reference", "--no-shell", "--out", tmp_path / "run")
    [found] = summary["episodes"]
    assert (found["status"], found["shell_used"], found["code_kind"]) == ("passed", True, None)


def test_a_terminal_that_is_only_open_is_not_noted(tmp_path):
    [found] = cli_json("run", NOTE, "--agent=noop", "--out", tmp_path / "run")["episodes"]
    assert found["shell_used"] is False


def test_code_counts_as_a_shell_only_if_it_does_more_than_input():
    with deskwork.task(NOTE, size=SIZE) as env:
        act(env, "python", code="pyautogui.click(300, 300)")
        assert (env.code_kind, env.shell_used) == ("input", False)
        act(env, "python", code="import os")
        act(env, "python", code="pyautogui.click(300, 300)")
        assert (env.code_kind, env.shell_used) == ("more", True)


@pytest.mark.parametrize("shell", [True, False])
def test_a_gui_task_has_a_terminal_only_with_the_shell(shell):
    with deskwork.task(FORM, size=SIZE, shell=shell) as env:
        assert ("ctrl+alt+t" in act(env, "press", keys="Tab").text) == shell
        assert not env.shell_used
        act(env, "press", keys="ctrl+alt+t")
        if shell:
            eventually(lambda: env.observe().shows("user@desk") and env.shell_used)
        else:
            assert "not allowed" in env.step({"type": "python", "code": "1"}).error
            assert env.desk.run("python -c 'import os; os.openpty()'", check=False).status == 1
            assert len(env.session.screen.stack().windows) == 1
