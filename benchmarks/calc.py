"""How fast a Calc window is read, beside a node-by-node walk with pyatspi.

sudo apt-get install python3-pyatspi
.venv/bin/python benchmarks/calc.py [--rounds 7]
"""

import argparse
import statistics
import time
from pathlib import Path

from deskwork.apps.calc import open_workbook
from deskwork.envs.desktop.desk import SandboxDesk
from deskwork.envs.desktop.session import Session
from deskwork.provision.catalog import apps_named
from deskwork.provision.layout import layout_for
from deskwork.screen.desktop.native import read_windows

WALK = Path(__file__).with_name("calc_walk.py").read_text()
# Filled columns and rows. About 24 by 50 cells are in sight.
SHEETS = {"a small table": (6, 20), "a long table": (8, 500), "every cell filled": (60, 500)}


def compare(columns, rows, rounds):
    session = Session(layout_for(apps_named(["calc"])), (1920, 1080))
    try:
        session.start_desktop()
        desk, screen = SandboxDesk(session, lambda: None), session.screen
        lines = (",".join(f"value {r:03}-{c:02}" for c in range(columns)) for r in range(rows))
        desk.write("sheet.csv", "\n".join(lines))
        open_workbook(desk, "sheet.csv")
        ours, walks = [], []
        for _ in range(rounds + 1):
            began = time.perf_counter()
            stack = screen.stack()
            [contents] = read_windows(screen.guest, stack, [stack.active], screen.ids)
            ours.append(time.perf_counter() - began)
            seconds, nodes = desk.run(["/usr/bin/python3", "-c", WALK]).stdout.split()
            walks.append(float(seconds))
        # The first round only warms Calc up.
        return (
            len(contents.placed),
            nodes,
            statistics.median(ours[1:]),
            statistics.median(walks[1:]),
        )
    finally:
        session.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    print("| Sheet | Elements | Deskwork (s) | Nodes walked | pyatspi (s) | Ratio |")
    print("|---|---|---|---|---|---|")
    for name, size in SHEETS.items():
        elements, nodes, ours, walk = compare(*size, rounds)
        print(f"| {name} | {elements} | {ours:.2f} | {nodes} | {walk:.2f} | {walk / ours:.1f} |")


if __name__ == "__main__":
    main()
