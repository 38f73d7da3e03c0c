"""Add the reference steps of proofs to the grounding cases, each with its screen.

    .venv/bin/python benchmarks/grounding/record.py PROOF_RUN...

A screen that is already recorded stays as it is, since other cases name its elements.
"""

import functools
import itertools
import json
import lzma
import sys
from collections import defaultdict
from pathlib import Path

from data import HERE, screens_of

from deskwork.suites.selection import select


@functools.cache
def tasks():
    return {entry.id: entry for entry in select(["all"])}


def steps_of(episode):
    """Each targeted step's sentence, its element's id, and the screen before it."""
    outcome = json.loads((episode / "outcome.json").read_text())
    if outcome["status"] != "passed":
        return
    entry = tasks()[outcome["task"]]
    if entry.stage == "pipeline":  # Its screens are those of several applications.
        return
    app = "vscode" if "vscode" in entry.apps else entry.apps[0]
    lines = [json.loads(line) for line in (episode / "steps.jsonl").read_text().splitlines()]
    taken = [
        (before, line["action"])
        for before, line in itertools.pairwise(lines)
        if not line["error"] and line["action"].get("element")
    ]
    steps = [s for s in entry.task(outcome["seed"]).steps() if s.target and not s.destination]
    if len(steps) == len(taken):
        for number, (step, (before, action)) in enumerate(zip(steps, taken, strict=True), 1):
            sentence = step.sentence.partition("\n")[0].replace("\t", " ")
            if step.target.role != "terminal":  # Often the only element, so no test at all.
                yield (
                    f"{app}/{entry.id.partition('/')[2]}#{number}",
                    sentence,
                    action["element"],
                    before,
                )


def main():
    found = defaultdict(dict)
    for run in sys.argv[1:]:
        for outcome in sorted(Path(run).glob("episodes/*--0-the-reference/outcome.json")):
            for name, *step in steps_of(outcome.parent):
                found[name.partition("/")[0]].setdefault(name.partition("/")[2], step)
    for app, steps in found.items():
        file = HERE / f"screens/{app}.json.xz"
        screens = screens_of(app) if file.exists() else {}
        with (HERE / f"cases/{app}.tsv").open("a") as cases:
            for name, (sentence, element, seen) in steps.items():
                if name not in screens:
                    screens[name] = {key: seen[key] for key in ("elements", "texts")}
                    cases.write(f"{name}\tstep\t{element}\t{sentence}\n")
        file.write_bytes(lzma.compress(json.dumps(screens).encode()))


if __name__ == "__main__":
    main()
