"""The live display of episodes under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from deskwork.cli.output import STYLES, notes, plain
from deskwork.runs.pool import Pool


@contextmanager
def live_progress(
    pool: Pool, total: int, animated: bool = True
) -> Iterator[Callable[[str, str, str], None]]:
    """Yield a function to call with the word, its style and the subject of each finished piece."""
    bar = Progress(BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), console=notes)
    whole = bar.add_task("", total=total)

    def picture() -> Group:
        lines = (plain(f"  {e.folder.path.name}: {e.doing}", "dim") for e in [*pool.running])
        return Group(*lines, bar)

    def finished(word: str, status: str, subject: str) -> None:
        notes.print(plain(f"{word:<10}", STYLES[status]), plain(subject), soft_wrap=True)
        bar.advance(whole)

    with Live(console=notes, get_renderable=picture, transient=True) if animated else nullcontext():
        yield finished
