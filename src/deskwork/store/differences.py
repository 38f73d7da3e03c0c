"""Saying how a run differs from the one that it would continue."""

import json
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

# For each part of a run, a digest of each of its files.
Files = Mapping[str, Mapping[str, str]]


def changed_values(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = before.get(name), now.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changed_values(old, new)
        elif old != new:
            yield f"{name}: was {_shown(old)}, now {_shown(new)}"


def changed_sources(
    before: Mapping[str, str], now: Mapping[str, str], files_before: Files, files_now: Files
) -> Iterator[str]:
    """Each part that differs, and below it the first few of its files that do."""
    for name, how in _changes(before, now):
        files = [*_changes(files_before.get(name, {}), files_now.get(name, {}))]
        lines = [f"{file} {way}" for file, way in files] if name in before and name in now else []
        more = [f"and {len(lines) - 5:,} more"] if len(lines) > 5 else []
        yield "\n    ".join([f"{name} {how}", *lines[:5], *more])


def _changes(before: Mapping[str, str], now: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name in {**before, **now}:
        if name not in before:
            yield name, "is new"
        elif name not in now:
            yield name, "is left out"
        elif before[name] != now[name]:
            yield name, "has changed"


def _shown(value: object) -> str:
    if isinstance(value, list) and len(value) > 6:
        return f"{reprlib.repr(value)} ({len(value):,} in all)"
    return json.dumps(value, ensure_ascii=False)
