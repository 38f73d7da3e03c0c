"""Count the words and the poor names in the looks of recorded runs, by application.

    .venv/bin/deskwork run all --agent reference --out RUN
    .venv/bin/python benchmarks/words.py RUN... [--before OLDER_RUN...]

It also lists each target of an action that its look's text left out, and fails if there is one.
"""

import argparse
import itertools
import json
import re
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path

# Nothing but punctuation, an unfilled template, an address, or an identifier from the code.
UNUSABLE = re.compile(
    r"""^[\s\-_.,:;'"/|()\[\]#]*$|^\$\{?[a-z]|\{\{|^undefined\b|^(/\S+/|https?://)|^Press\ \S+\ to
    |^Select\ tree\ node$|\d\dt\d\d\ \d\d|^(?=\S*\d)(?=\S*[A-Z])(?=\S*[a-z])[\w-]{24,}$""",
    re.VERBOSE,
)
# These are named by the data that they hold, which may be anything.
DATA_ROLES = {"sheetcell", "cell", "gridcell", "option"}


def episodes(runs: list[Path]) -> dict[str, list[dict]]:
    """The steps of one episode of each task."""
    found = {}
    for outcome in sorted(file for run in runs for file in run.glob("episodes/*/outcome.json")):
        steps = outcome.with_name("steps.jsonl")
        lines = [*map(json.loads, steps.read_text().splitlines())] if steps.exists() else []
        task = json.loads(outcome.read_text())["task"]
        if lines and lines[0]["elements"] and len(lines) > len(found.get(task, [])):
            found[task] = lines
    return found


def unsaid_targets(steps: list[dict]) -> list[int]:
    return [
        after["step"]
        for before, after in itertools.pairwise(steps)
        if isinstance(action := after["action"], dict)
        for target in (action, action.get("source"), action.get("target"))
        if target and "element" in target and f"[{target['element']}]" not in before["text"]
    ]


def first_look(tasks: list[list[dict]]) -> float:
    return statistics.median(len(steps[0]["text"]) for steps in tasks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--before", type=Path, nargs="*", default=[], help="runs to compare with")
    options = parser.parse_args()
    now, before = episodes(options.runs), episodes(options.before)
    if not now:
        sys.exit("These runs hold no look.")
    by_app = defaultdict(list)
    for task, steps in now.items():
        by_app[task.partition("/")[0]].append(steps)

    print("| Application | First look, median | Controls | With no usable name | Most often |")
    print("|---|---|---|---|---|")
    for app, tasks in [*sorted(by_app.items()), ("All", [*now.values()])]:
        elements = (e for steps in tasks for step in steps for e in step["elements"])
        controls = [e for e in elements if e["role"] not in DATA_ROLES]
        poor = Counter(f"{e['role']} {e['name']!r}" for e in controls if UNUSABLE.search(e["name"]))
        share, worst = poor.total() / len(controls), ", ".join(dict(poor.most_common(2)))
        print(f"| {app} | {first_look(tasks):,.0f} | {len(controls):,} | {share:.1%} | {worst} |")
    if shared := now.keys() & before.keys():
        old, new = (first_look([runs[task] for task in shared]) for runs in (before, now))
        print(
            f"\nFirst looks of {len(shared)} tasks: {old:,.0f} to {new:,.0f} ({new / old - 1:.0%})."
        )
    unsaid = {task: steps for task in now if (steps := unsaid_targets(now[task]))}
    sys.exit(f"Steps whose target is not in the text: {unsaid}" if unsaid else 0)


if __name__ == "__main__":
    main()
