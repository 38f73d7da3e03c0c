"""How long a reset takes beside a bare start, and how much memory the desktop needs.

    .venv/bin/python benchmarks/reset.py [--rounds 5] [TASKS...]

A bare start is the task's own preparation done on the host: the same files, the same installed
application, and its page in a browser that is already open. It needs the application's usual port.
"""

import argparse
import os
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

import deskwork
from deskwork.apps.catalog import apps_named
from deskwork.apps.install import install
from deskwork.apps.layout import layout_for
from deskwork.core.desk import Ran
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.envs.desktop.session import Session
from deskwork.sandbox.layout import HOME
from deskwork.suites.selection import select


class BareDesk:
    """As much of a `Desk` as preparing a task needs, with no sandbox and no desktop."""

    def __init__(self, apps, browser, cleanup):
        self.browser, self.cleanup = browser, cleanup
        self.home = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        programs = [str(install(app.name, app.pins) / "bin") for app in apps if app.pins]
        self.env = {"HOME": str(self.home), "PATH": ":".join([*programs, os.defpath])}
        self.env |= {"LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
        for app in apps:
            self.env |= {k: v.replace(HOME, str(self.home)) for k, v in app.env.items()}
            for path, content in app.files().items():
                self.write(path.removeprefix(f"{HOME}/"), content)

    def write(self, path, content):
        file = self.home / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def run(self, command, *, cwd="", stdin="", check=True):
        done = subprocess.run(
            command, cwd=self.home / cwd, env=self.env, input=stdin, capture_output=True, text=True
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def serve(self, name, command, *, port, cwd=""):
        if is_listening(port):
            raise SystemExit(f"Port {port} is in use.")
        as_root = ["--allow-root"] * (name == "jupyter")
        server = subprocess.Popen(
            [*command, *as_root],
            cwd=self.home / cwd,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.cleanup.callback(end_with_children, server.pid)

    def open_page(self, url, *, shows):
        wait_until(lambda: is_listening(urlsplit(url).port))
        self.browser.run_script(f"void (location = {url!r})")

        def rendered():
            with suppress(deskwork.DeskworkError):  # The script may meet the navigation.
                return shows in self.browser.run_script("document.body?.innerText ?? ''")

        wait_until(rendered)

    def open_terminal(self, cwd=""):
        """A terminal on the host is taken to be open already."""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(ready):
    deadline = time.monotonic() + 120
    while not ready():
        if time.monotonic() > deadline:
            raise SystemExit("The application did not start.")
        time.sleep(0.05)


def end_with_children(pid):
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGKILL)
    psutil.wait_procs(family[:1], 10)


def bare_start(entry):
    with deskwork.browser(size=(1920, 976)) as browser, ExitStack() as cleanup:
        browser.step({"type": "wait", "seconds": 2})  # Its own start is over before the clock's.
        began = time.perf_counter()
        entry.task(0).prepare(BareDesk(entry.applications()[1:], browser, cleanup))
        return time.perf_counter() - began


def reset(entry):
    began = time.perf_counter()
    with deskwork.task(entry.id) as env:
        env.observe()
        return time.perf_counter() - began


def desktop_megabytes():
    session = Session(layout_for(apps_named([])), (1920, 1080))
    try:
        session.start_desktop()
        desk = SandboxDesk(session, lambda: None)
        desk.open_terminal()
        desk.open_page("data:text/html,<h1>Empty</h1>", shows="Empty")
        time.sleep(10)  # Chromium puts off some of its start.
        session.screen.look()
        total = 0
        for process in psutil.Process(session.sandbox.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6
    finally:
        session.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["demo"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Task | Bare start (s) | Reset (s) | More (s) | Ratio |\n|---|---|---|---|---|")
    for entry in select(options.tasks):
        entry.install()
        # The first round only fills the disk cache.
        pairs = [(bare_start(entry), reset(entry)) for _ in range(options.rounds + 1)][1:]
        bare, ours = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {entry.id} | {bare:.1f} | {ours:.1f} | {ours - bare:.1f} | {ours / bare:.2f} |")
    print(f"\nDesktop with its terminal and browser: {desktop_megabytes():.0f} MB (PSS)")


if __name__ == "__main__":
    main()
