"""The live display of episodes under way."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich.console import Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from deskwork.cli.output import STYLES, notes, plain
from deskwork.core.outcome import Outcome
from deskwork.runs.pool import Pool
from deskwork.runs.throughput import measured
from deskwork.store.run_folder import RunFolder

MOST_LINES = 16


@contextmanager
def live_progress(
    pool: Pool, total: int, animated: bool = True
) -> Iterator[Callable[[str, str, str], None]]:
    """Yield a function to call with the word, its style and the subject of each finished piece."""
    bar = Progress(BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), console=notes)
    whole = bar.add_task("", total=total)

    def picture() -> Group:
        shown = pool.running[:MOST_LINES]
        lines = (plain(f"  {e.folder.path.name}: {e.doing}", "dim") for e in shown)
        return Group(*lines, bar)

    def finished(word: str, status: str, subject: str) -> None:
        notes.print(plain(f"{word:<10}", STYLES[status]), plain(subject), soft_wrap=True)
        bar.advance(whole)

    with Live(console=notes, get_renderable=picture, transient=True) if animated else nullcontext():
        yield finished


def play_pending(
    run: RunFolder,
    pool: Pool,
    work: Sequence[Callable[[], Outcome]],
    animated: bool,
    here: bool = True,
    held_back: int = 0,
) -> None:
    """Do what a run still lacks, and say how to go on if it is cut short."""
    if (done := len(run.planned()) - len(work) - held_back) or held_back:
        held = f", {held_back:,} held back" if held_back else ""
        _note(f"Resuming {run.path}: {done:,} finished{held}, {len(work):,} to go.")
    if not work:
        return
    try:
        display = live_progress(pool, len(work), animated)
        with display as finished, pool, measured(run, pool, here) as invocation:
            for outcome in pool.each(work):
                invocation.episodes += 1
                repeat = f", repeat {outcome.repeat}" if outcome.repeat else ""
                subject = f"{outcome.task}, seed {outcome.seed}{repeat}"
                finished(outcome.status, outcome.status, subject)
    except BaseException:
        _note(f"Stopped. To go on, give the same command with --out {run.path}")
        raise


def _note(line: str) -> None:
    notes.print(plain(line), soft_wrap=True)
