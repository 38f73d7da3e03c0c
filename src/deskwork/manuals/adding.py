"""Adding a manual, or bringing it up to date."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from deskwork.core.errors import DeskworkError, UsageError
from deskwork.manuals import reading, shelf, sources
from deskwork.manuals.document import Document, Skipped, UnreadablePageError
from deskwork.manuals.draft import Draft
from deskwork.manuals.sources import Crawling
from deskwork.manuals.sources.visits import Visits
from deskwork.models.embedding import embedder

# Told what is being done, how many are done, and of how many, if that is known.
Tell = Callable[[str, int, int | None], None]


@dataclass
class Report:
    """Counts of pages, but for `embedded`, which counts passages."""

    read: int = 0
    unchanged: int = 0
    removed: int = 0
    embedded: int = 0
    # The sources that were skipped, by reason.
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def skipped_lines(self) -> list[str]:
        return [
            f"Skipped {len(names):,}, {reason}: {', '.join(names[:3])}{', ...' * (len(names) > 3)}"
            for reason, names in self.skipped.items()
        ]


def add(
    name: str,
    source: str,
    crawling: Crawling | None = None,
    embed: bool = True,
    tell: Tell = lambda *_: None,
) -> Report:
    """Make the manual `name` hold just what `source` does."""
    origin, report = sources.settled(source), Report()
    with shelf.locked(name) as folder, shelf.damage_named(name):
        # What this add makes. An earlier add's draft may hold hours of work.
        own = next((path for path in (folder, folder / "draft") if not path.exists()), None)
        try:
            with closing(Draft(folder)) as draft:
                scratch = _emptied(folder / "draft" / "scratch")
                with closing(Visits(folder / "visits.sqlite", draft.began)) as visits:
                    found = sources.documents(source, scratch, visits, crawling or Crawling())
                    kept = _read(found, draft, report, tell)
                if not report.read + report.unchanged:
                    raise UsageError(
                        "\n".join([f"{origin} has no pages.", *report.skipped_lines()])
                    )
                report.removed = draft.keep_only(kept)
                if embed:
                    if not (folder / shelf.INDEX).exists():
                        draft.publish_copy(origin)  # Words can be searched while the rest is done.
                    _embed(draft, report, tell)
                draft.publish(origin)
        except (DeskworkError, OSError) as error:
            # There is nothing to resume from a source that is wrong or was never reached.
            if own and (isinstance(error, UsageError) or not report.read + report.unchanged):
                shutil.rmtree(own, ignore_errors=True)
            raise
        shutil.rmtree(folder / "draft")
    return report


def _read(
    found: Iterable[Document | Skipped], draft: Draft, report: Report, tell: Tell
) -> set[str]:
    """Bring each page into the draft, and return the sources that belong there."""
    kept: set[str] = set()
    digests: set[bytes] = set()
    for count, item in enumerate(found, 1):
        if isinstance(item, Skipped):
            reason: str | None = item.reason
        elif item.source in kept or ((digest := _digest(item)) in digests and item.content.strip()):
            reason = "a copy of another page"
        else:
            kept.add(item.source)
            digests.add(digest)
            reason = _take(item, digest, draft, report)
        if reason:
            report.skipped[reason].append(item.source)
        tell("Reading pages", count, None)
    return kept


def _take(document: Document, digest: bytes, draft: Draft, report: Report) -> str | None:
    """Why the page has no passages, or None if it has."""
    is_held, reason = draft.held(document.source, digest)
    if is_held:
        report.unchanged += not reason
        return reason
    try:
        title, sections = reading.read_page(document)
    except UnreadablePageError as error:
        draft.put_skipped(document.source, digest, str(error))
        return str(error)
    draft.put(document.source, digest, title, sections)
    report.read += 1
    return None


def _digest(document: Document) -> bytes:
    how = repr((reading.VERSION, document.kind, document.encoding, document.title))
    return hashlib.sha256(how.encode() + document.content).digest()


def _embed(draft: Draft, report: Report, tell: Tell) -> None:
    if (model := embedder()) and (total := draft.unembedded(model.name)):
        tell("Embedding passages", 0, total)
        for count in draft.embed(model):
            report.embedded += count
            tell("Embedding passages", report.embedded, total)


def _emptied(folder: Path) -> Path:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
    folder.mkdir()
    return folder
