"""`deskwork score`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.cli.options import Json

EXAMPLES = 5


def score(
    data: Annotated[str, Argument(metavar="mind2web:PATH", help="The steps that were predicted.")],
    predictions: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="JSON Lines of annotation_id, action_uid, backend_node_id, op and value, "
            "or Mind2Web's own file of predictions.",
        ),
    ],
    top_k: Annotated[
        int, Option(min=1, help="Where candidates have ranks: how many of the best count.")
    ] = 50,
    as_json: Json = False,
) -> None:
    """Score predictions that were made elsewhere, with Mind2Web's metrics."""
    from deskwork.cli.output import print_json
    from deskwork.cli.tables import print_offline
    from deskwork.reports.mind2web_metrics import offline_metrics
    from deskwork.suites.mind2web.predictions import mark_predictions

    marked = mark_predictions(data, predictions, top_k)
    metrics = offline_metrics(marked.tasks.values())
    _warn("Missing steps, which count as zero", [f"{t}/{step}" for t, step in marked.missing])
    _warn("Repeated rows, left out for the first", [f"line {n}" for n in marked.repeated])
    _warn("Unknown rows, which name no step of the data", [f"line {n}" for n in marked.unknown])
    if as_json:
        left_out = {"missing": len(marked.missing), "unknown": len(marked.unknown)}
        print_json({**metrics, **left_out, "repeated": len(marked.repeated)})
    else:
        print_offline(metrics)


def _warn(what: str, rows: Sequence[str]) -> None:
    from deskwork.cli.output import notes, plain

    if rows:
        some = ", ".join([*rows[:EXAMPLES], *["..."] * (len(rows) > EXAMPLES)])
        notes.print(plain(f"{what}: {len(rows)} ({some})", "yellow"), soft_wrap=True)
