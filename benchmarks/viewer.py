"""How long a large run takes to open in a browser, beside a small one.

    python benchmarks/viewer.py [--episodes 1000]

The outcomes are made up, over the tasks that ship. Each round has a new viewer process.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from deskwork.core.outcome import Check, Outcome
from deskwork.host.chromium import find_chromium
from deskwork.store.run_folder import RunFolder
from deskwork.suites.selection import select

# By the browser's own clock, from the start of the request: painted, and its scripts have run.
OPENED = """() => Math.max(
  performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
  performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd,
)"""


def make_run(path, count):
    entries, random = select(["all"]), Random(0)
    run = RunFolder.create(path, "made-up", {"agent": "made-up"}, {})
    for number, entry in zip(range(count), cycle(entries)):
        seed, passed = number // len(entries), random.random() < 0.4
        checks = [Check(f"fact {n}", passed, "expected", "found") for n in range(4)]
        status, steps = "passed" if passed else "failed", random.randrange(1, 40)
        outcome = Outcome(task=entry.id, seed=seed, status=status, steps=steps, checks=checks)
        outcome.score, outcome.ending, outcome.facets = float(passed), "done", entry.facets
        run.plan(entry.id, seed).finish(outcome)
    run.close()


def open_once(browser, path):
    """Seconds until the command gives its address, and from there to a table that can be used."""
    command = [sys.executable, "-m", "deskwork", "view", path, "--no-browser"]
    with browser.new_page() as page:
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
            url, listening = viewer.stdout.readline().split()[-1], time.perf_counter()
            page.goto(url)
            page.wait_for_selector("[data-table=ready]")
            opened = page.wait_for_function(OPENED).json_value()
            viewer.terminate()
    return listening - began, opened / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1000)
    counts = (10, parser.parse_args().episodes)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for count in counts:
            make_run(Path(folder, str(count)), count)
        rounds = [[open_once(browser, Path(folder, str(n))) for n in counts] for _ in range(5)]
    for count, times in zip(counts, zip(*rounds, strict=True), strict=True):
        start, page = map(statistics.median, zip(*times, strict=True))
        print(f"{count:,} episodes: the command starts in {start:.2f} s, the page in {page:.2f} s")


if __name__ == "__main__":
    main()
