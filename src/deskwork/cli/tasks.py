"""`deskwork tasks`."""

from typing import Annotated

from typer import Argument

from deskwork.cli.options import TASKS_HELP, Json


def tasks(
    names: Annotated[list[str] | None, Argument(metavar="[TASKS]...", help=TASKS_HELP)] = None,
    as_json: Json = False,
) -> None:
    """List tasks, and whether this machine can run them."""
    from deskwork.cli.output import print_json, print_table, say, stdout_kept_clear
    from deskwork.suites.selection import select

    with stdout_kept_clear():
        listed = [(entry, entry.obstacle()) for entry in select(names or ["all"])]
    if as_json:
        print_json([
            {
                "id": entry.id,
                "apps": entry.apps,
                "stage": entry.stage,
                "interface": entry.interface,
                "runnable": why is None,
                "why": why,
            }
            for entry, why in listed
        ])  # fmt: skip
        return
    print_table(
        ("Task", "Stage", "Interface", "Runnable"),
        ((e.id, e.stage or "", e.interface, "no" if why else "yes") for e, why in listed),
    )
    for why in dict.fromkeys(why for _, why in listed if why):
        say(why)
