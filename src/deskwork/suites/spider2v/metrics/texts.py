"""Metrics of text files."""

import json
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from .verdict import Check, Verdict, equal, numbered


def compare_csv(
    gold: Path, strict: bool = True, ignore_case: bool = False, ignore_order: bool = False
) -> Check:
    """Lines are compared as text, so quoting and the spelling of numbers count."""

    def read(file: Path) -> dict[str, str]:
        text = file.read_text("utf-8", errors="ignore")
        lines = (text.lower() if ignore_case else text).splitlines()
        if not strict:
            lines = [line.strip() for line in lines]
        return numbered("sorted line", sorted(lines)) if ignore_order else numbered("line", lines)

    wanted = read(gold)
    return lambda result: equal(result.name, wanted, read(result))


def compare_json_file(gold: Path) -> Check:
    wanted = read_json(gold)
    return lambda result: equal(result.name, wanted, read_json(result))


def compare_text_file(gold: Path, ignore_blanks: bool = False, ignore_case: bool = False) -> Check:
    def read(file: Path) -> str:
        text = file.read_text("utf-8")
        if ignore_blanks:
            text = " ".join(text.split())
        return text.lower() if ignore_case else text

    wanted = read(gold)
    return lambda result: equal(result.name, wanted, read(result))


def diff_text_file(gold: Path) -> Check:
    wanted = gold.read_text("utf-8").splitlines()

    def check(result: Path) -> Verdict:
        lines = result.read_text("utf-8").splitlines()
        verdict = equal(result.name, numbered("line", wanted), numbered("line", lines))
        return verdict._replace(value=SequenceMatcher(a=lines, b=wanted).ratio())

    return check


def read_json(file: Path) -> Any:
    return json.loads(file.read_text("utf-8"))
