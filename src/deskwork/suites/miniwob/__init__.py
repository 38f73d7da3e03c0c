"""MiniWoB++: 130 small web tasks from the `miniwob` package, scored by the pages themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from deskwork.core.errors import UsageError, unknown_name
from deskwork.core.options import EnvOptions
from deskwork.fingerprint import Fingerprint, Fingerprinter
from deskwork.host.chromium import chromium_version, find_chromium
from deskwork.provision.pip import install
from deskwork.suites.entry import Entry
from deskwork.suites.miniwob.env import ABILITIES, SCALE, SIZE, MiniwobEnv

NAME = "miniwob"
# Only its pages are used, so the package's own dependencies are left out.
_PINS = Path(__file__).with_name("requirements.txt")


@dataclass(frozen=True)
class MiniwobEntry(Entry):
    page: Path

    def check_machine(self) -> None:
        find_chromium()

    def fingerprint(self, files: Fingerprinter) -> Fingerprint:
        return {self.label: files.part([self.page])}

    def pack(self) -> Callable[[], Entry]:
        return partial(_installed_task, self.id)

    def versions(self) -> dict[str, str]:
        return {NAME: _PINS.read_text().strip().partition("==")[2], **chromium_version()}

    def abilities(self, options: EnvOptions) -> frozenset[str]:
        return ABILITIES

    def screen_size(self, options: EnvOptions) -> tuple[int, int]:
        return SIZE[0] * SCALE, SIZE[1] * SCALE

    def open(self, seed: int, options: EnvOptions) -> MiniwobEnv:
        return MiniwobEnv(self.page, seed)


def find(name: str) -> Sequence[Entry] | None:
    is_ours = name.partition("/")[0] == NAME and not name.endswith(".py")
    return miniwob_tasks(name) if is_ours else None


@cache
def _installed_task(task: str) -> Entry:
    return miniwob_tasks(task)[0]


def miniwob_tasks(name: str) -> list[MiniwobEntry]:
    """All the pages for "miniwob", or the one that "miniwob/NAME" names."""
    pages = sorted(install(NAME, _PINS).glob("**/miniwob/html/miniwob/*.html"))
    entries = {f"{NAME}/{page.stem}": page for page in pages}
    if name != NAME and name not in entries:
        raise UsageError(unknown_name("task", name, entries))
    return [
        MiniwobEntry(task, (NAME,), None, "gui", page)
        for task, page in entries.items()
        if name in (NAME, task)
    ]
