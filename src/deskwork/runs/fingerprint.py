"""What a run is made of, so that it is resumed only with the very same code."""

from collections.abc import Sequence

from deskwork.core.agent import Agent
from deskwork.fingerprint import Fingerprint, Fingerprinter, class_files
from deskwork.runs.settings import RunSettings
from deskwork.suites.entry import HARNESS, Entry

AGENT = "the agent's code"


def fingerprint_run(
    entries: Sequence[Entry],
    agent: type[Agent],
    files: Fingerprinter,
    earlier: Fingerprint | None = None,
) -> Fingerprint:
    """All that a proof of these tasks covers, how a run plays them, and the agent.

    `earlier` is the fingerprint that the run began with. Data that has appeared beside the agent
    since then is taken for its output.
    """
    found: Fingerprint = {}
    for entry in entries:
        found |= entry.fingerprint(files)
    harness = files.code(*class_files(RunSettings)).union(*{e.harness(files) for e in entries})
    roots = class_files(agent)
    own = files.part(files.code(*roots) - harness, near=roots[0].parent) if roots else {}
    if earlier:
        known = earlier.get(AGENT, {})
        own = {name: own[name] for name in own if name in known or name.endswith(".py")}
    return found | {HARNESS: files.part(harness), AGENT: own}
