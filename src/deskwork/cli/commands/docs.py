"""`deskwork docs`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from deskwork.cli.options import Json
from deskwork.core.errors import UsageError

if TYPE_CHECKING:
    from deskwork.manuals.adding import Tell

app = Typer(
    help="Keep tools' manuals, for agents to draw on.", no_args_is_help=True, rich_markup_mode=None
)

Name = Annotated[str, Argument(metavar="NAME", help="The manual's name.")]


@app.command()
def add(
    name: Name,
    source: Annotated[
        str | None,
        Argument(
            metavar="[SOURCE]",
            help="A folder, an archive, a git address, a site, a sitemap or apt:PACKAGE. "
            "[default: the manual's last source, else that of the application NAME]",
        ),
    ] = None,
    rate: Annotated[float, Option(min=0.01, help="For a site: requests a second.")] = 5,
    max_pages: Annotated[int, Option(min=1, help="For a site: stop after so many.")] = 20_000,
    embed: Annotated[bool, Option(help="Embed the passages, to search by meaning too.")] = True,
    as_json: Json = False,
) -> None:
    """Add a manual, or bring it up to date."""
    from deskwork.cli.output import print_json, say
    from deskwork.manuals import adding, shelf
    from deskwork.manuals.sources import Crawling

    source = _known_source(name) if source is None else source
    with _progress() as tell:
        report = adding.add(name, source, Crawling(rate, max_pages), embed, tell)
    manual = shelf.describe(name)
    if as_json:
        skipped = [
            {"reason": reason, "count": len(sources), "sources": sources}
            for reason, sources in report.skipped.items()
        ]
        print_json(manual | vars(report) | {"skipped": skipped})
        return
    say(
        f"{name}: {manual['passages']:,} passages from {manual['pages']:,} pages "
        f"({report.read:,} read, {report.unchanged:,} unchanged, {report.removed:,} removed), "
        f"searched by {_method(manual['model'])}."
    )
    for line in report.skipped_lines():
        say(line)


# A query may begin with a dash, as the name of a flag does.
@app.command(context_settings={"ignore_unknown_options": True})
def search(
    name: Name,
    query: Annotated[str, Argument(metavar="QUERY", help="A question, or words to look for.")],
    top: Annotated[int, Option(min=1, max=100, help="How many passages.")] = 4,
    form: Annotated[Literal["text", "markdown", "html"], Option("--format")] = "text",
    by: Annotated[Literal["both", "words", "meaning"], Option(help="What to match.")] = "both",
    as_json: Json = False,
) -> None:
    """Show the passages of a manual that best answer a query."""
    from deskwork.cli.output import notes, plain, print_json, say
    from deskwork.manuals import searching

    passages = searching.search([name], query, top, form, by)
    if as_json:
        print_json([passage.record() for passage in passages])
        return
    for number, passage in enumerate(passages, 1):
        say(f"[{number}] {passage.path}\n{passage.address}\n\n{passage.text.expandtabs()}\n")
    if not passages:
        notes.print(plain("No passage matches."))


@app.command("list")
def list_manuals(as_json: Json = False) -> None:
    """List the manuals that have been added."""
    from deskwork.cli.output import notes, plain, print_json, print_table, say
    from deskwork.manuals import shelf

    manuals = []
    for name in shelf.names():
        try:
            manuals.append(shelf.describe(name))
        except UsageError as error:
            notes.print(plain(error, "yellow"), soft_wrap=True)
    if as_json:
        print_json(manuals)
    elif manuals:
        rows = (
            [
                m["name"],
                m["pages"],
                m["passages"],
                _method(m["model"]),
                m["added"][:10],
                m["source"],
            ]
            for m in manuals
        )
        print_table(["Manual", "Pages", "Passages", "Searched by", "Added", "Source"], rows)
    else:
        say("There are no manuals yet. Add one with: deskwork docs add NAME [SOURCE]")


@app.command()
def remove(name: Name) -> None:
    """Delete a manual's index and downloads. Its source is not touched."""
    from deskwork.cli.output import say
    from deskwork.manuals import shelf

    shelf.remove(name)
    say(f"Removed {name}.")


def _method(model: str | None) -> str:
    return "words and meaning" if model else "words alone"


def _known_source(name: str) -> str:
    from deskwork.manuals import shelf
    from deskwork.provision.catalog import all_apps

    if name in shelf.names():
        return str(shelf.describe(name)["source"])
    official = {app.name: app.manual for app in all_apps().values() if app.manual}
    if name not in official:
        raise UsageError(
            f"Give a SOURCE for {name!r}. These need none: {', '.join(sorted(official))}."
        )
    return official[name]


@contextmanager
def _progress() -> Iterator["Tell"]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from deskwork.cli.output import notes

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bars = Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal)
    bar = bars.add_task("Fetching", total=None)
    shown, shown_at = "", 0.0

    def tell(doing: str, done: int, total: int | None) -> None:
        nonlocal shown, shown_at
        if doing != shown:
            bars.reset(bar, description=doing, total=total)
        bars.update(bar, completed=done)
        # A log gets a line now and then.
        if not notes.is_terminal and (doing != shown or time.monotonic() > shown_at + 5):
            notes.print(f"{doing}: {done:,}" + (f" of {total:,}" if total else ""))
            shown_at = time.monotonic()
        shown = doing

    with bars:
        yield tell
