"""Proving many tasks, and remembering the proofs so that only what changed is proved again."""

import functools
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from deskwork.core.errors import UsageError
from deskwork.host.paths import cache_home
from deskwork.proofs.desktop import OPTIONS, Proof, prove
from deskwork.proofs.spider2v import prove_spider2v
from deskwork.provision.catalog import MANIFEST
from deskwork.runs.pool import Pool
from deskwork.runs.settings import install_all
from deskwork.store.run_folder import RunFolder
from deskwork.suites.desktop import DesktopEntry
from deskwork.suites.entry import Entry
from deskwork.suites.spider2v.entry import Spider2VEntry

_PACKAGE = Path(__file__).parents[1]
# The parts of Deskwork that take part in a proof.
_HARNESS = (
    "core", "host", "provision", "guest", "sandbox", "screen", "envs",
    "agents/reference.py", "episode.py", "proofs",
)  # fmt: skip


Provable = DesktopEntry | Spider2VEntry


def provable(entries: Sequence[Entry]) -> list[Provable]:
    for entry in entries:
        if not isinstance(entry, Provable):
            raise UsageError(f"{entry.id} has no reference solution to prove it with.")
    return [entry for entry in entries if isinstance(entry, Provable)]


class Proving:
    def __init__(
        self, entries: Sequence[Provable], seeds: Sequence[int], out: Path | None, again: bool
    ) -> None:
        self._receipts = {
            (entry, seed): _receipt(entry, seed) for entry in entries for seed in seeds
        }
        self._made: dict[Path, Proof] = {}
        # Spider2-V's twins differ only in their words, so they share a receipt and a proof.
        distinct = {file: key for key, file in reversed(self._receipts.items())}
        # The tasks and seeds that have no proof yet.
        self.pending = [
            key
            for key, file in self._receipts.items()
            if distinct[file] == key and (again or not file.exists())
        ]
        self.run: RunFolder | None = None
        if self.pending:
            config = {"agent": "proof", "seeds": [*seeds], **OPTIONS.model_dump(mode="json")}
            versions = install_all([entry for entry, _ in self.pending])
            self.run = RunFolder.create(out, "proof", config, versions)

    def prove(self, entry: Provable, seed: int, pool: Pool) -> Proof:
        assert self.run
        receipt = self._receipts[entry, seed]
        receipt.unlink(missing_ok=True)
        if isinstance(entry, Spider2VEntry):
            proof = prove_spider2v(entry, seed, self.run, pool)
        else:
            proof = prove(entry, seed, self.run, pool)
        self._made[receipt] = proof
        if proof.proved:
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_text(proof.why or "", encoding="utf-8")
        return proof

    def proofs(self) -> list[Proof]:
        """With none pending: the new proofs and the remembered ones, in the order asked for."""
        return [
            replace(self._made[file], task=entry.id, seed=seed)
            if file in self._made
            else Proof(entry.id, seed, True, file.read_text("utf-8") or None, remembered=True)
            for (entry, seed), file in self._receipts.items()
        ]


def _receipt(entry: Provable, seed: int) -> Path:
    """The file that exists once this very code has been proved at this seed."""
    if isinstance(entry, Spider2VEntry):
        folders = (_PACKAGE / "suites/spider2v", *(app.folder for app in entry.applications()))
        what = f"{entry.task.substance} {_folders_digest(folders)}"
    else:
        what = f"{entry.id} {seed} {_digest(_files_of(entry))}"
    facts = f"{what} {entry.versions()} {_harness_digest()}"
    return cache_home() / "proofs" / hashlib.sha256(facts.encode()).hexdigest()


def _files_of(entry: DesktopEntry) -> list[Path]:
    source = entry.source
    files = [source, *_below(source.with_suffix(""))]
    folders = [app.folder for app in entry.applications()]
    if (source.parent.parent / MANIFEST).exists():
        folders.append(source.parent.parent)
    else:  # A lone file may use any of its neighbours.
        files += [file for file in source.parent.iterdir() if file.is_file()]
    for folder in folders:
        other_tasks = set(folder.glob("tasks/[!_]*.py"))
        files += [file for file in _below(folder) if file not in other_tasks]
    return files


@functools.cache
def _folders_digest(folders: tuple[Path, ...]) -> str:
    return _digest(file for folder in folders for file in _below(folder))


@functools.cache
def _harness_digest() -> str:
    shared_by_apps = [part for part in _PACKAGE.glob("apps/*") if not (part / MANIFEST).exists()]
    parts = [*shared_by_apps, *(_PACKAGE / part for part in _HARNESS)]
    return _digest(file for part in parts for file in _below(part))


def _below(path: Path) -> list[Path]:
    return [f for f in (path, *path.rglob("*")) if f.is_file() and "__pycache__" not in f.parts]


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(set(files)):
        facts = file.stat()
        # A big file is data, for which its size and date will do.
        big = facts.st_size > 10 << 20
        content = f"{facts.st_size} {facts.st_mtime_ns}".encode() if big else file.read_bytes()
        digest.update(file.name.encode(errors="replace") + hashlib.sha256(content).digest())
    return digest.hexdigest()
