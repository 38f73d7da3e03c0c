"""The commands that Spider2-V's scripts expect of its virtual machine: standins NAME ARGUMENTS."""

import importlib
import os
import sys

from programs import REFUSALS, CannotError, FailedError

COMMANDS = {
    "astro": "astro.main",
    "chromium": "desktop.browser",
    "chromium-browser": "desktop.browser",
    "code": "editor.main",
    "docker": "docker.main",
    "from-dock": "desktop.from_dock",
    "gnome-terminal": "desktop.terminal",
    "google-chrome": "desktop.browser",
    "await-editor": "editor.await_loaded",
    "sudo": "sudo.main",
    "xdg-open": "desktop.open_any",
}


def run(name: str, arguments: list[str]) -> int:
    if name not in COMMANDS:
        raise CannotError("this desktop has no system services, and its clock cannot be set")
    if name == "astro" and "spider2v-airflow" not in sys.prefix:
        raise CannotError("Airflow is not part of this task's desktop")
    module, function = COMMANDS[name].split(".")
    return getattr(importlib.import_module(module), function)(arguments) or 0


def main(name: str, *arguments: str) -> int:
    try:
        if name == "cannot":  # For the stand-ins that are written in shell.
            name = arguments[0]
            raise CannotError(arguments[1])
        return run(name, [*arguments])
    except KeyboardInterrupt:
        return 130
    except FailedError as error:
        print(error, file=sys.stderr)
    except Exception as error:
        cause = error if isinstance(error, CannotError) else repr(error)
        print(f"{name}: {cause}", file=sys.stderr)
        # A task's script may hide this message and ignore the status, so the harness is told too.
        if record := os.environ.get(REFUSALS):
            with open(record, "a") as file:  # noqa: PTH123
                print(f"{name}: {cause}", file=file)
    return 1


sys.exit(main(*sys.argv[1:]))
