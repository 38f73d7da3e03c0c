"""What the agent, an application's server, a check and a trial can reach of each other."""

import shutil

import pytest
from support import NOTE, run_code, task_variant

import deskwork
from deskwork import Check
from deskwork.core.errors import UnreadableError
from deskwork.sandbox.compartments import Protected

pytestmark = pytest.mark.desktop

MANIFEST = """
title = "Ledger"
[env]
PATH = "/opt/ledger:/opt/desktop/bin:/usr/bin:/bin"
[protected]
servers = ["ledger"]
folders = ["books/ledger"]
but = ["books/ledger/inbox"]
[protected.clients]
ledger = ["add", "stop"]
"""
CLIENT = """#!/bin/sh
case $1 in
  stop) kill $(grep -l 'http.serve[r]' /proc/[0-9]*/cmdline | cut -d/ -f3) ;;
  *) cat >> ~/books/ledger/entries.json && echo "added in $PWD" && exit 7 ;;
esac
"""
TASK = """
    apps = ("ledger",)
    def prepare(self, desk):
        desk.write("books/ledger/entries.json", "[]")
        desk.write(".settings", "as prepared")
        desk.write("work/total.sh", "wc -l < ~/work/rows.txt > ~/work/total.txt")
        desk.write("work/rows.txt", "a\\n")
        desk.serve("ledger", ["python", "-m", "http.server", "8000"], port=8000, cwd="books/ledger")
        desk.await_port(8000)
"""


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    app = tmp_path_factory.mktemp("apps") / "ledger"
    (app / "files/opt/ledger").mkdir(parents=True)
    (app / "files/opt/ledger/ledger").write_text(CLIENT)
    (app / "app.toml").write_text(MANIFEST)
    (app / "tasks").mkdir()
    return shutil.move(task_variant(app, NOTE, TASK), app / "tasks")


@pytest.fixture(scope="module")
def env(task):
    with deskwork.task(task, size=(640, 480)) as env:
        yield env


def shell(env, line):
    return run_code(env, f"import subprocess; subprocess.run(['bash', '-c', {line!r}], stderr=1)")


def checked(env, read, kind="goal"):
    """What `read` finds with a check's desk."""
    env.task.check = lambda desk: [Check("it is read", True, found=read(desk), kind=kind)]
    return env.evaluate().checks[0].found


def test_an_applications_folder_can_be_read_and_not_changed(env):
    assert shell(env, "cat books/ledger/entries.json").startswith("[]")
    assert "Read-only" in shell(env, "echo 1 > books/ledger/entries.json")
    assert shell(env, "mv books/ledger books/old; mv books old").count("busy") == 2
    assert shell(env, "touch books/ledger/inbox/new") == ""


def test_its_server_is_out_of_sight(env):
    assert shell(env, "grep -l 'http.serve[r]' /proc/[0-9]*/cmdline") == ""


def test_its_client_writes_with_the_listed_subcommands_only(env):
    assert shell(env, "cd work; echo ' ' | ledger add; echo $?") == "added in /home/user/work\n7"
    assert "Read-only" in shell(env, "echo 1 | ledger other")
    assert env.desk.read_text("books/ledger/entries.json") == "[] \n"


def test_no_path_leads_to_the_outer_sandboxs_own_files(env):
    assert shell(env, "test -e /outer || grep -c /outer/hidden /proc/mounts") == "0"
    assert env.desk.run("test -e /outer", check=False).status == 1


def test_a_check_has_clean_settings_and_cannot_change_the_work(env):
    shell(env, "echo planted > .settings; echo planted > .psqlrc; echo 'exit(9)' > json.py")
    line = "cat .settings .psqlrc; python -c 'import json; print(1)'; touch work/x || echo kept"
    assert checked(env, lambda desk: desk.run(line).stdout) == "as prepared1\nkept\n"
    assert checked(env, lambda desk: desk.read_text(".settings")) == "planted\n"
    shell(env, "rm json.py")


def test_the_agent_sees_neither_a_checks_programs_nor_its_scratch(env):
    def look_meanwhile(desk):
        desk.write("/tmp/scratch", "kept")
        desk.run("sleep 4321 >/dev/null 2>&1 &")
        seen = shell(env, "grep -l '432[1]' /proc/[0-9]*/cmdline; ls /tmp | grep scratch")
        return seen, desk.run("cat /tmp/scratch; grep -l '432[1]' /proc/*/cmdline | wc -l").stdout

    assert checked(env, look_meanwhile) == str(("", "kept1\n"))
    assert checked(env, lambda desk: desk.files("/tmp")) == "[]"


def test_a_task_without_kinds_is_checked_among_the_agents_files(env):
    shell(env, "echo mine > /tmp/result")
    assert checked(env, lambda desk: desk.run("cat /tmp/result").stdout, kind=None) == "mine\n"
    assert "No such file" in checked(env, lambda desk: desk.read_text("/tmp/result"))


def test_a_trial_runs_on_copies_and_leaves_nothing_but_its_files(env):
    def rerun(desk):
        with desk.trial("work", without=["total.txt"]) as trial:
            assert trial.files("work") == ["rows.txt", "total.sh"]
            trial.write("work/rows.txt", "a\nb\nc\n")
            trial.run("sh work/total.sh; echo x > .settings; touch /tmp/left; sleep 4321 &")
            left = "cat .settings; ls /tmp; grep -l '432[1]' /proc/*/cmdline"
            assert trial.run(left, check=False).stdout == "as prepared"
            return trial.read_text("work/total.txt")

    shell(env, "sh work/total.sh; chmod -R a-w work")
    assert checked(env, rerun) == "3\n"
    shell(env, "chmod -R u+w work")
    assert env.desk.read_text("work/total.txt") == "1\n"


def test_a_trial_reaches_servers_only_if_asked(env):
    with env.desk.trial(network=True) as trial:
        assert trial.http(8000, "/entries.json") == []
    with env.desk.trial() as trial:
        assert "refused" in trial.run(": > /dev/tcp/127.0.0.1/8000", check=False).stderr


def test_a_trial_that_runs_on_or_lacks_its_files_is_unreadable(env):
    with env.desk.trial() as trial, pytest.raises(UnreadableError, match="did not end"):
        trial.run("sleep 600", timeout=0.1)
    with pytest.raises(UnreadableError, match="No such file"), env.desk.trial("gone"):
        pass


@pytest.mark.parametrize("folder", ["/etc", "..", "a/../..", "~/"])
def test_only_folders_within_the_home_folder_can_be_protected(folder):
    with pytest.raises(ValueError, match="within the home folder"):
        Protected(folders=[folder])


def test_a_stub_on_an_ended_servers_port_is_not_believed(task):
    with deskwork.task(task, size=(640, 480)) as env:
        shell(env, "ledger stop; echo '[1]' > /tmp/entries.json")
        stub = "cd /tmp; setsid python -m http.server 8000 >/dev/null 2>&1 &"
        shell(env, f"sleep 0.5; {stub} until : > /dev/tcp/127.0.0.1/8000; do sleep 0.1; done")
        assert env.desk.http(8000, "/entries.json") == [1]
        assert "ledger was stopped" in checked(env, lambda desk: desk.http(8000, "/entries.json"))
        assert not env.evaluate().passed
