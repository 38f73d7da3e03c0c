"""Score `deskwork.locate`, as it ships, on the applications that nothing was fitted or tuned on.

.venv/bin/python benchmarks/grounding/held_out.py
"""

import os

from data import print_table, read_cases

from deskwork.locating.locate import locate, rank


def is_right(case):
    found = locate(case.description, case.seen)
    return found.id in case.right if found else not case.right


def is_in_top(case):
    return any(element.id in case.right for element in rank(case.description, case.seen)[:10])


def main():
    cases = read_cases(held_out=True)
    right, in_top = [*map(is_right, cases)], [*map(is_in_top, cases)]
    os.environ["DESKWORK_EMBEDDER"] = "none"
    print_table(zip(cases, right, map(is_right, cases), in_top, strict=True))


if __name__ == "__main__":
    main()
