"""Packing an agent for a machine that shares no disk with this one."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from deskwork.fingerprint import Fingerprinter, class_files
from deskwork.fingerprint.data import files_below
from deskwork.runs.settings import RunSettings
from deskwork.suites.bundle import Bundle, code_in, is_installed


def pack_settings(settings: RunSettings) -> Callable[[], RunSettings]:
    """Something to pickle, which gives the same settings there. Installed code is not sent."""
    plain = replace(settings)  # Without the agent's class, which it keeps once it is loaded.
    place, _, class_name = settings.agent.rpartition(":")
    if place.endswith(".py"):
        file = Path(place).resolve()
        bundle = Bundle.of(file.parent, [*code_in(file.parent), *Fingerprinter().code(file)])
        return partial(_settings_from, plain, bundle, f"{file.name}:{class_name}")
    top = sys.modules.get(place.partition(".")[0])
    found = top and Path(top.__file__ or next(iter(top.__path__))).resolve()
    if not found or is_installed(found):
        return partial(replace, plain)
    own = found.parent if found.name == "__init__.py" else found
    bundle = Bundle.of(
        own.parent,
        [
            *code_in(own.parent),
            *files_below(own),
            *Fingerprinter().code(*class_files(settings.agent_class)),
        ],
    )
    return partial(_settings_from, plain, bundle, None)


def _settings_from(settings: RunSettings, bundle: Bundle, agent: str | None) -> RunSettings:
    place = bundle.unpack()
    if str(place) not in sys.path:
        sys.path.insert(0, str(place))
    return replace(settings, agent=str(place / agent)) if agent else settings
