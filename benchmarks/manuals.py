"""How often the right page of a real manual is among the first four passages.

    .venv/bin/python benchmarks/manuals.py [--misses]

The first run adds the two manuals from Debian's packages, which takes some minutes.
"""

import argparse
import tomllib
from pathlib import Path

from deskwork.manuals import adding
from deskwork.manuals.searching import search

SOURCES = {
    "postgres": "apt:postgresql-doc-15#usr/share/doc/postgresql-doc-15/html",
    "libreoffice": "apt:libreoffice-help-en-us#usr/share/libreoffice/help/en-US/text",
}
QUESTIONS = tomllib.loads(Path(__file__).with_name("manuals_questions.toml").read_text())
METHODS = ("both", "words", "meaning")


def is_answered(manual, question, method):
    found = search([f"benchmark-{manual}"], question, top=4, by=method)
    return any(p.source.removesuffix(".html") in QUESTIONS[manual][question] for p in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--misses", action="store_true", help="list the questions that fail")
    given = parser.parse_args()
    for manual, source in SOURCES.items():
        adding.add(f"benchmark-{manual}", source)
    asked = [(manual, question) for manual in QUESTIONS for question in QUESTIONS[manual]]
    answered = {
        method: {each for each in asked if is_answered(*each, method)} for method in METHODS
    }
    groups = {"all": asked, "tuned on": asked[::2], "held aside": asked[1::2]}
    groups |= {manual: [each for each in asked if each[0] == manual] for manual in QUESTIONS}
    print(f"{'':12}", *(f"{method:>14}" for method in METHODS))
    for name, group in groups.items():
        counts = (len(answered[method].intersection(group)) for method in METHODS)
        print(f"{name:12}", *(f"{f'{n}/{len(group)} {n / len(group):.0%}':>14}" for n in counts))
    if given.misses:
        print(*(each[1] for each in asked if each not in answered["both"]), sep="\n")


if __name__ == "__main__":
    main()
