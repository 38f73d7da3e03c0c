"""The versions that a run stores, by which reports know whether two runs had the same tasks."""

from collections.abc import Sequence
from typing import TypedDict

from deskwork.fingerprint import Fingerprinter
from deskwork.provision.catalog import BUILT_IN
from deskwork.suites.entry import Entry


class TaskSet(TypedDict):
    suite: str
    task_versions: dict[str, str]


def task_set(entries: Sequence[Entry], files: Fingerprinter | None = None) -> TaskSet:
    files = files or Fingerprinter()
    versions = {entry.id: found for entry in entries if (found := entry.version(files))}
    return {"suite": suite_version(files), "task_versions": versions}


def suite_version(files: Fingerprinter) -> str:
    """The version of all that is shipped in `deskwork.apps`, whichever tasks a run chooses."""
    return files.version(files.folder(BUILT_IN.resolve()))
