"""How long `deskwork.locate` takes on 200 elements, once its model is loaded.

.venv/bin/python benchmarks/grounding/speed.py
"""

import statistics
import time
from dataclasses import replace

from data import read_cases

import deskwork
from deskwork.locating import meaning, words


def milliseconds(description, seen):
    began, used = time.perf_counter(), time.process_time()
    deskwork.locate(description, seen)
    return 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - used)


def main():
    cases = [c for c in read_cases() if len(c.seen.elements) >= 200 and c.kind != "step"][::2]
    deskwork.locate("the button", cases[0].seen)
    times = {"a screen that is new": [], "a screen that it has seen": []}
    for case in cases:
        controls_first = sorted(case.seen.elements, key=lambda e: e.role == "sheetcell")
        seen = replace(case.seen, elements=controls_first[:200])
        meaning._memory.cache_clear()
        words.phrase.cache_clear()
        for kind in times.values():
            kind.append(milliseconds(case.description, seen))
    for name, pairs in times.items():
        wall, processor = zip(*pairs, strict=True)
        print(
            f"{name}: median {statistics.median(wall):.0f} ms, at most {max(wall):.0f} ms; "
            f"processor time {statistics.median(processor):.0f} ms ({len(wall)} calls)"
        )


if __name__ == "__main__":
    main()
