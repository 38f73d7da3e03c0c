"""The metric of a YAML file, such as dbt's profiles."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from .verdict import PASSED, Check, Verdict, brief

# Each with its words, and its test of what was found against the rule's value.
_OPERATORS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "match": ("is {}", lambda found, value: bool(found == value)),
    "in": ("is in {}", lambda found, value: found in value),
    "contain": ("contains {}", lambda found, value: found is not None and value in found),
    "not_null": ("is not empty", lambda found, value: bool(found)),
}


def check_yaml_file(rules: list[list[Any]]) -> Check:
    tests = [(*_OPERATORS[operator], path, value) for operator, path, value in rules]

    def check(result: Path) -> Verdict:
        document = yaml.safe_load(result.read_text("utf-8"))
        for words, holds, path, value in tests:
            where = ".".join(str(step[1] if isinstance(step, list) else step) for step in path)
            wanted = f"{where} {words.format(brief(value))}"
            try:
                found = _follow(document, path)
            except (AttributeError, LookupError, StopIteration, TypeError):
                return Verdict(0, wanted, f"{where} is missing")
            if not holds(found, value):
                return Verdict(0, wanted, f"{where} is {brief(found)}")
        return PASSED

    return check


def _follow(node: Any, path: list[Any]) -> Any:
    for step in path:
        if isinstance(step, list):
            key, value = step
            node = next(item for item in node if item.get(key) == value)
        else:
            node = node[step]
    return node
