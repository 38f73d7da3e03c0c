"""Runs in the sandbox: print the settings that differ in two YAML texts, but for some keys'."""

import json
import sys

import yaml


def settings(value, path=()):
    if not isinstance(value, dict):
        yield ".".join(path), repr(value)
        return
    for key, inner in value.items():
        if key not in sys.argv[1:]:
            yield from settings(inner, (*path, str(key)))


before, after = (set(settings(yaml.safe_load(text))) for text in json.load(sys.stdin))
for name in sorted({name for name, _ in before ^ after}):
    print(name)
