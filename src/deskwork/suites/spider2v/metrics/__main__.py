"""Read one request as JSON from standard input, and print the verdict as JSON."""

import importlib
import json
import sys
import traceback
from pathlib import Path
from typing import Any

from . import GOLD_IS_READ
from .catalog import METRICS
from .verdict import CannotJudgeError, Verdict, shorten


def answer(func: str, result: object, expected: object, options: dict[str, Any]) -> dict[str, Any]:
    try:
        family = importlib.import_module(f".{METRICS[func].family}", __package__)
        check = getattr(family, func)(expected, **options)
    except Exception as error:
        traceback.print_exc()
        return {"fault": f"the gold cannot be read ({_words(error)})"}
    print(GOLD_IS_READ, flush=True)
    try:
        verdict = Verdict(0, "a result", "there is none") if result is None else check(result)
    except (CannotJudgeError, ImportError) as error:
        return {"fault": shorten(str(error))}
    except Exception as error:
        verdict = Verdict(0, "a readable result", _words(error))
    return {
        "value": float(verdict.value),
        "expected": verdict.expected and shorten(verdict.expected),
        "found": verdict.found and shorten(verdict.found),
    }


def _words(error: Exception) -> str:
    return shorten(f"{type(error).__name__}: {error}")


def _given(side: dict[str, Any]) -> object:
    return Path(side["path"]) if "path" in side else side["value"]


if __name__ == "__main__":
    request = json.load(sys.stdin)
    result, expected = _given(request["result"]), _given(request["expected"])
    print(json.dumps(answer(request["func"], result, expected, request["options"])))
