"""How long a reset takes beside a bare start, and how much memory the desktop needs.

    .venv/bin/python benchmarks/reset.py [--rounds 5] [TASKS...]

A bare start is the task's own preparation done on the host: the same files, the same installed
application, and its page in a browser that is already open.
"""

import argparse
import statistics
import time
from contextlib import ExitStack, suppress

import psutil
from bare import BareDesk

import deskwork
from deskwork.apps.catalog import apps_named
from deskwork.apps.layout import layout_for
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.envs.desktop.session import Session
from deskwork.suites.selection import select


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
