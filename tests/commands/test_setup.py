"""Installing, and saying what a machine lacks."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from scale.bare import bare_env
from support import COMMAND, NOTE, cli, cli_json, eventually, task_variant
from uv import find_uv_bin

from deskwork.core.errors import SetupError
from deskwork.provision.cache import built, each_tried_once
from deskwork.provision.pip import base_python
from deskwork.sandbox import machine
from deskwork.suites.desktop import tasks_in

CHECKOUT = Path(__file__).parents[2]
INSTALL = (
    "import sys, pathlib, deskwork.provision.pip as i; i.install('app', pathlib.Path(sys.argv[1]))"
)


@pytest.fixture
def pins(tmp_path, monkeypatch):
    monkeypatch.setenv("DESKWORK_HOME", str(tmp_path / "cache"))
    shutil.copy(CHECKOUT / "src/deskwork/apps/desktop/requirements.txt", tmp_path)
    return tmp_path / "requirements.txt"


def installing(pins):
    return subprocess.Popen(
        [sys.executable, "-c", INSTALL, pins], stderr=subprocess.PIPE, text=True
    )


def folders(pins):
    return sorted(path for path in pins.parent.glob("cache/apps/*") if path.is_dir())


def assert_one_working_install(pins):
    [folder] = folders(pins)
    subprocess.run([folder / "bin/python", "-c", "import mss, PIL.Image"], check=True)
    assert list(folder.glob("lib/*/site-packages/mss/__pycache__/*.pyc"))


@pytest.mark.slow
def test_installs_at_the_same_time_make_one_whole_install(pins):
    for installer in [installing(pins) for _ in range(3)]:
        assert "Traceback" not in installer.communicate()[1]
    assert_one_working_install(pins)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_install_leaves_nothing_that_looks_whole(pins, ending):
    with installing(pins) as installer:
        eventually(lambda: list(pins.parent.glob("cache/apps/.app.partial-*/app/pyvenv.cfg")))
        started = psutil.Process(installer.pid).children()
        installer.send_signal(ending)
    assert not psutil.wait_procs(started, 60)[1]
    assert all(folder.name.startswith(".") for folder in folders(pins))
    installing(pins).communicate()
    assert_one_working_install(pins)


@pytest.mark.slow
def test_a_failed_install_names_its_cause_and_leaves_nothing(pins):
    pins.write_text("six==99.0\n")
    assert "six==99.0" in installing(pins).communicate()[1]
    assert folders(pins) == []


@pytest.mark.desktop
def test_a_missing_system_package_is_named_with_its_command(tmp_path):
    app = tmp_path / "plotter"
    (app / "tasks").mkdir(parents=True)
    (app / "app.toml").write_text(
        'title = "Plotter"\n[system]\nplotter-bin = "/usr/bin/no-plotter"'
    )
    task = task_variant(app / "tasks", NOTE, "apps = ('plotter',)")
    done = cli("run", task, cwd=tmp_path)
    assert done.returncode == 1
    assert "sudo apt-get install plotter-bin" in done.stderr
    [listed] = cli_json("tasks", app)
    assert not listed["runnable"]
    assert "plotter-bin" in listed["why"]


@pytest.mark.slow
def test_an_mcp_server_installs_with_yes_and_keeps_its_input_from_the_installer(tmp_path):
    (app := tmp_path / "plotter/tasks").mkdir(parents=True)
    app.with_name("app.toml").write_text('title = "Plotter"\n[system]\nplotter-bin = "/no-plotter"')
    # In place of the shell that would run apt-get as root.
    for name in ("sh", "sudo"):
        (fake := tmp_path / name).write_text(
            f'#!/bin/bash\n{{ echo "$@"; cat; }} > {tmp_path}/asked'
        )
        fake.chmod(0o755)
    subprocess.run(
        [*COMMAND, "serve", task_variant(app, NOTE, "apps = ('plotter',)"), "--yes"],
        input=b"the client's first message",
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        cwd=tmp_path,
    )
    assert (tmp_path / "asked").read_text().endswith("install_packages.sh plotter-bin\n")


@pytest.mark.desktop
def test_forbidden_user_namespaces_are_named_with_their_remedy(tmp_path):
    """The limit is lowered inside a namespace of the test's own, and holds nowhere else."""
    forbid = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    inside = ["unshare", "--map-root-user", "sh", "-c", forbid, "sh", *COMMAND]
    for command in (["doctor", "--json"], ["run", NOTE]):
        done = subprocess.run([*inside, *command], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 1
        assert "sudo sysctl -w user.max_user_namespaces=15000" in done.stdout + done.stderr


@pytest.mark.desktop
def test_doctor_finds_this_machine_well():
    findings = {finding["name"]: finding for finding in cli_json("doctor")}
    assert "start in a sandbox" in findings["desktop"]["detail"]


@pytest.mark.desktop
def test_an_ordinary_user_runs_a_task_from_a_built_package_and_an_empty_cache():
    nobody = 65534
    become = {"user": nobody, "group": nobody, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        uv, venv = find_uv_bin(), folder / "venv"
        subprocess.run([uv, "venv", "-q", "--python", base_python(), venv], check=True)
        pinned = ["-c", CHECKOUT / "requirements.txt"]
        subprocess.run([uv, "pip", "install", "-q", "-p", venv, *pinned, CHECKOUT], check=True)
        for file in ("note.py", "form.py", "form.html"):
            shutil.copy(NOTE.with_name(file), folder)
        caches = ("XDG_", "DESKWORK_", "UV_CACHE_DIR")
        own = {k: v for k, v in os.environ.items() if not k.startswith(caches)}
        done = subprocess.run(
            [venv / "bin/deskwork", "run", "note.py", "form.py", "--agent=reference"],
            cwd=folder,
            env=own | {"HOME": name, "PATH": os.defpath},
            capture_output=True,
            text=True,
            **become,
        )
    assert "Success: 2 of 2" in done.stdout, done.stdout + done.stderr


def test_a_build_that_failed_is_not_tried_for_each_task_that_needs_it(tmp_path):
    tried = []

    def build(*_):
        tried.append(1)
        raise SetupError("It does not compile.")

    def attempt():
        with pytest.raises(SetupError, match="does not compile"):
            built("app", tmp_path / "app", build)

    with each_tried_once():
        attempt(), attempt()
    assert len(tried) == 1
    attempt()
    assert len(tried) == 2


@pytest.mark.desktop
def test_an_application_that_cannot_be_installed_costs_only_its_own_tasks(tmp_path):
    app, proof = tmp_path / "plotter", tmp_path / "plotter-bin"
    (app / "tasks").mkdir(parents=True)
    (app / "app.toml").write_text(f'title = "Plotter"\n[system]\nplotter-bin = "{proof}"')
    task = task_variant(app / "tasks", NOTE, "apps = ('plotter',)")
    assert "The other applications are installed" in cli("setup", app, "desktop").stderr

    run = ["run", task, NOTE, "--agent=noop", "--out", tmp_path / "run"]
    lacking, other = cli_json(*run, status=1)["episodes"]
    assert (lacking["status"], other["status"]) == ("error", "failed")
    assert "plotter-bin" in lacking["fault"]
    proof.touch()
    assert [episode["status"] for episode in cli_json(*run)["episodes"]] == ["failed", "failed"]


@pytest.mark.app
def test_python_and_bubblewrap_are_brought_where_the_host_lacks_them(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "SYSTEM_BUBBLEWRAP", tmp_path / "none")
    monkeypatch.setattr(machine, "brought_bubblewrap", lambda: tmp_path / "bubblewrap")
    machine.check_machine.cache_clear()
    (app := tmp_path / "elder").joinpath("tasks").mkdir(parents=True)
    (app / "app.toml").write_text('title = "Elder"\npython = ["3.10.22"]')
    (app / "requirements.txt").write_text("six==1.16.0")
    [entry] = tasks_in(task_variant(app / "tasks", NOTE, "apps = ('elder',)"))
    assert entry.obstacle() is None
    entry.install()
    code = "import six, sqlite3, ssl, sys, zoneinfo; zoneinfo.ZoneInfo('UTC'); print(sys.version)"
    with bare_env(entry.source) as env, env.desk.trial() as trial:
        assert trial.run(["python", "-c", code]).stdout.startswith("3.10.22 | packaged by conda")
        running = psutil.Process(env.session.sandbox.pid).children(recursive=True)
        assert "/opt/bubblewrap/bin/bwrap" in [word for p in running for word in p.cmdline()[:1]]
