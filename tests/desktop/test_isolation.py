"""What the sandbox cannot see or reach. Every target here is one that the test itself sets up."""

import json
import socket
import tempfile
import uuid
from pathlib import Path

import pytest
from support import NOTE, run_code

import deskwork
from deskwork.apps.dbt import Warehouse
from deskwork.provision.catalog import apps_named
from deskwork.provision.layout import layout_for
from deskwork.sandbox.sandbox import Sandbox

pytestmark = pytest.mark.desktop

SECRET = f"secret-{uuid.uuid4()}"
SEED = 918273645
# Prints each readable file that holds a word, among all that an episode could have put there.
SEARCH = """
import os, re
for top in ("/home", "/tmp", "/etc", "/run", "/var", "/opt/init", "/dev/shm"):
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names):
            if os.path.isfile(path) and word.encode() in open(path, "rb").read():
                print(path)
for pid in filter(str.isdigit, os.listdir("/proc")):
    for part in ("environ", "cmdline", "mountinfo"):
        try:
            if word.encode() in open(f"/proc/{pid}/{part}", "rb").read():
                print(pid, part)
        except OSError:
            pass
"""


@pytest.fixture(scope="module")
def env():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKWORK_TEST_SECRET", SECRET)
        with deskwork.task(NOTE, seed=SEED) as env:
            yield env


def places_holding(env, word):
    return run_code(env, f"word = {word!r}\n{SEARCH}")


def test_the_search_finds_what_is_there(env):
    env.desk.write("planted.txt", "a planted word")
    assert places_holding(env, "a planted word") == "/home/user/planted.txt"
    assert "environ" in places_holding(env, "XDG_SESSION_TYPE")


def test_no_host_variable_is_inside(env):
    assert places_holding(env, SECRET) == ""


def test_no_seed_answer_step_or_checker_is_inside(env):
    step = env.task.steps()[0].sentence
    for word in (str(SEED), env.task.hidden, step, "the note holds the word", "WriteNote"):
        assert places_holding(env, word) == ""


def test_the_package_is_not_inside(env):
    assert "ModuleNotFoundError" in env.step({"type": "python", "code": "import deskwork"}).error
    found = env.desk.run("find / -path /proc -prune -o -name build_one_mart.py -print", check=False)
    assert found.stdout == ""


def test_the_hosts_files_are_not_inside(env, tmp_path):
    with tempfile.NamedTemporaryFile(dir=Path.home()) as in_home:
        paths = [in_home.name, tmp_path, deskwork.__file__, NOTE, "/etc/shadow", "/etc/resolv.conf"]
        code = f"import os; print([p for p in {[*map(str, paths)]} if os.path.exists(p)])"
        assert run_code(env, code) == "[]"


def test_a_private_folder_within_a_mount_is_covered(tmp_path):
    (tmp_path / "tasks").mkdir()
    for name in ("tasks/answers.py", "task.py", "public.txt"):
        (tmp_path / name).write_text(f"<{name}>")
    layout = layout_for(apps_named([]))
    layout.mounts["/mnt"] = tmp_path
    layout.hidden += [tmp_path / "tasks", tmp_path / "task.py"]
    sandbox = Sandbox(layout)
    try:
        argv = ["grep", "-rh", "<", "/mnt"]
        ran = sandbox.run(argv, cwd="/", seconds=30, limit=1000)
    finally:
        sandbox.close()
    assert ran.stdout == "<public.txt>\n"


@pytest.mark.parametrize(
    ("family", "address"),
    [("AF_INET", ("127.0.0.1", 0)), ("AF_UNIX", f"\0{SECRET}-socket")],
    ids=["loopback", "abstract socket"],
)
def test_a_server_on_the_host_cannot_be_reached(env, family, address):
    with socket.socket(getattr(socket, family)) as server:
        server.bind(address)
        server.listen()
        code = f"import socket; socket.socket(socket.{family}).connect({server.getsockname()!r})"
        assert "ConnectionRefusedError" in env.step({"type": "python", "code": code}).error


def test_loopback_is_the_only_network(env):
    names = run_code(env, "import socket; print([name for _, name in socket.if_nameindex()])")
    assert "'lo'" in names
    routes = run_code(env, "print(open('/proc/net/route').read())")
    assert len(routes.splitlines()) == 1


def test_the_hosts_processes_are_not_inside(env):
    names = env.desk.run("cat /proc/[0-9]*/cmdline", check=False).stdout
    assert "Xvfb" in names
    assert "pytest" not in names


def test_the_user_has_no_privileges(env):
    status = run_code(env, "print(open('/proc/self/status').read())")
    assert "Uid:\t1000" in status
    assert "CapEff:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status


def test_applications_and_the_system_are_read_only(env):
    folders = ["/", "/usr/bin", "/etc", "/opt/desktop/bin", "/opt/init/guest", "/home/user", "/tmp"]
    code = f"import json, os; print(json.dumps([f for f in {folders} if os.access(f, os.W_OK)]))"
    assert json.loads(run_code(env, code)) == ["/home/user", "/tmp"]


def test_the_guest_program_cannot_be_killed_or_read(env):
    run_code(env, "import os\nfor number in (2, 9, 15, 19): os.kill(1, number)")
    assert "PermissionError" in env.step({"type": "python", "code": "open('/proc/1/mem')"}).error


def test_programs_inherit_no_socket_to_the_host(env):
    held = env.desk.run("ls -l /proc/self/fd").stdout
    assert "pipe:" in held
    assert "socket:" not in held


def test_a_checker_does_not_follow_a_link_to_the_host(env, tmp_path):
    (tmp_path / "answer.txt").write_text(env.task.word)
    env.desk.run(["ln", "-sf", str(tmp_path / "answer.txt"), "note.txt"])
    verdict = env.evaluate()
    assert verdict.score == 0
    assert "No such file" in verdict.checks[0].found


@pytest.mark.parametrize(
    ("making", "why"),
    [
        ("mkfifo note.txt", "not a regular file"),
        ("ln -s /dev/zero note.txt", "not a regular file"),
        ("truncate -s 1G note.txt", "larger than"),
        (r"printf '\xff\xfe' > note.txt", "not UTF-8"),
    ],
)
def test_a_result_that_cannot_be_read_fails_the_agent(env, making, why):
    env.desk.run(f"rm -f note.txt; {making}")
    try:
        [check] = env.evaluate().checks
    finally:
        env.desk.run("rm note.txt")
    assert not check.passed
    assert why in check.found


def test_a_database_view_cannot_read_files():
    with deskwork.task("dbt/build-one-mart") as env:
        env.desk.write("/tmp/rows.csv", "x\n1\n")
        view = f"create view {env.task.mart} as from read_csv('/tmp/rows.csv')"
        env.desk.run(["duckdb", "warehouse.duckdb", view], cwd="shop")
        assert Warehouse.of(env.desk).rows[f"main.{env.task.mart}"] == []


def test_nothing_is_left_in_the_hosts_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with deskwork.task(NOTE) as env:
        run_code(env, "open('/tmp/mine', 'w')")
        assert list(tmp_path.iterdir()) == []
