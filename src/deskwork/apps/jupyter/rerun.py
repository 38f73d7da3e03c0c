"""Running a saved notebook again, to tell what its code does and not just what it left."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Base64Bytes, BaseModel, ValidationError

from deskwork.apps.jupyter import FOLDER
from deskwork.apps.jupyter.notebook import Cell, code
from deskwork.core.desk import Desk
from deskwork.core.errors import Fault, UnreadableError

_SCRIPTS = Path(__file__).parent / "scripts"


class Rerun(BaseModel):
    cells: list[Cell] = []
    files: dict[str, Base64Bytes] = {}


class BarChart(BaseModel):
    titles: list[str] = []
    # Labels and lengths, from left to right or from top to bottom.
    bars: list[tuple[str, float]] = []


def rerun(
    desk: Desk, cells: Sequence[Cell], files: Mapping[str, str], makes: Sequence[str] = ()
) -> Rerun:
    """Run the code in a fresh kernel, in a copy of the folder with these `files`, less `makes`."""
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    ran = desk.run(
        ["/opt/jupyter/bin/python", "-I", "-c", (_SCRIPTS / "rerun.py").read_text(), FOLDER],
        stdin=json.dumps({"sources": sources, "files": dict(files), "makes": [*makes]}),
        check=False,
        timeout=600,
    )
    if ran.status:
        raise Fault("application", "Jupyter failed to run the notebook again", ran.stderr)
    if "unreadable" in (report := json.loads(ran.stdout)):
        raise UnreadableError(f"the notebook cannot be run again: {report['unreadable']}")
    return Rerun.model_validate(report)


def redraw(desk: Desk, cells: Sequence[Cell], picture: str) -> tuple[bytes | None, BarChart]:
    """The picture that the code saves with Matplotlib, and what the bars in it show."""
    recorder, record = code((_SCRIPTS / "record_bars.py").read_text()), f"{picture}.json"
    made = rerun(desk, [recorder, *cells], {}, makes=[picture, record]).files
    try:
        return made.get(picture), BarChart.model_validate_json(made.get(record, "{}"))
    except ValidationError:
        raise UnreadableError(f"a bar in {picture} has no length") from None
