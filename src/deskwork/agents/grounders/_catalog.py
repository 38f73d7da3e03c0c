"""From the name given to `--grounding` to a grounder."""

import pkgutil
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from deskwork.agents.grounders._protocol import Grounder
from deskwork.core.errors import UsageError, unknown_name

GROUP = "deskwork.grounders"


def grounder_names() -> list[str]:
    return sorted(_entries())


def grounder_named(name: str) -> Grounder:
    entries = _entries()
    if name not in entries:
        raise UsageError(unknown_name("grounding", name, entries))
    try:
        found: Grounder = entries[name].load()
    except Exception as error:
        raise UsageError(f"Cannot load the {name} grounding: {error!r}") from error
    if isinstance(found, type) or not callable(getattr(found, "ground", None)):
        raise UsageError(
            f"{entries[name].value} is not a grounder: it should be a module or an instance "
            "with `ground(query, seen, conversation)`."
        )
    return found


def _entries() -> dict[str, EntryPoint]:
    plugged = {entry.name: entry for entry in entry_points(group=GROUP)}
    return plugged | {
        file.name: EntryPoint(file.name, f"{__package__}.{file.name}", GROUP)
        for file in pkgutil.iter_modules([str(Path(__file__).parent)])
        if not file.name.startswith("_")
    }
