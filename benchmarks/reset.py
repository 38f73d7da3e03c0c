"""For each application: a reset beside a bare start, its memory and its disk space.

    .venv/bin/python benchmarks/reset.py [--rounds 3] [TASKS...]

With no TASKS it takes the first task of each application.
"""

import argparse
import statistics
import subprocess
import time
from contextlib import suppress

import psutil
from bare import bare_start

import deskwork
from deskwork.provision.layout import layout_for
from deskwork.suites.selection import select


def reset(entry):
    """Seconds to the first observation, and the megabytes that the whole sandbox then holds."""
    began = time.perf_counter()
    with deskwork.task(entry.id) as env:
        env.observe()
        seconds, held = time.perf_counter() - began, 0
        for process in psutil.Process(env.session.sandbox.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                held += process.memory_full_info().pss
        return seconds, held / 1e6


def disk_megabytes(entry):
    """What its applications take in the cache. Debian's packages are not counted."""
    layout = layout_for(entry.applications())
    shared = ("/opt/desktop", "/opt/browser")
    own = [p for at, p in layout.mounts.items() if at.startswith("/opt/") and at not in shared]
    if not (places := [*own, *layout.archives]):
        return 0
    total = subprocess.check_output(["du", "-scb", *places], text=True).splitlines()[-1]
    return int(total.split()[0]) / 1e6


def first_of_each():
    """Of those that have no other application, or else the fewest."""
    chosen = {}
    for entry in sorted(select(["all"]), key=lambda entry: len(entry.apps)):
        if entry.stage != "pipeline":
            chosen.setdefault("vscode" if "vscode" in entry.apps else entry.apps[0], entry)
    return [chosen[name] for name in sorted(chosen)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| Task | Bare start | Reset | More | Memory (MB) | Disk (MB) |\n" + "|---" * 6 + "|")
    for entry in select(options.tasks) if options.tasks else first_of_each():
        entry.install()
        # The reset goes first, so a cold disk cache counts against it.
        rounds = [(*reset(entry), bare_start(entry)) for _ in range(options.rounds)]
        ours, memory, bare = map(statistics.median, zip(*rounds, strict=True))
        figures = f"{bare:.1f} | {ours:.1f} | {ours - bare:.1f} | {memory:,.0f}"
        print(f"| `{entry.id}` | {figures} | {disk_megabytes(entry):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
