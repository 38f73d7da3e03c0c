"""Saying how a run differs from the one that it would continue."""

import json
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any


def changed_values(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = before.get(name), now.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changed_values(old, new)
        elif old != new:
            yield f"{name}: was {_shown(old)}, now {_shown(new)}"


def changed_sources(before: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for name in {**before, **now}:
        if name not in before:
            yield f"{name} is new"
        elif name not in now:
            yield f"{name} is left out"
        elif before[name] != now[name]:
            yield f"{name} has changed"


def _shown(value: object) -> str:
    if isinstance(value, list) and len(value) > 6:
        return f"{reprlib.repr(value)} ({len(value):,} in all)"
    return json.dumps(value, ensure_ascii=False)
