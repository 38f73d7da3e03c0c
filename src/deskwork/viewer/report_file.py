"""The report and the leaderboard, each as one HTML file that needs no other."""

import base64
import io
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path

from PIL import Image

from deskwork.reports.cost_plot import cost_plot, letter_of
from deskwork.reports.entrants import entrants_of
from deskwork.reports.leaderboard import standings_on
from deskwork.reports.schema import Comparison, EpisodeRow, Leaderboard, Summary
from deskwork.store.run_folder import RunFolder
from deskwork.viewer.frames import last_picture
from deskwork.viewer.library import Run
from deskwork.viewer.rendering import STATIC, render

MAX_PICTURES = 12
_WIDTH = 1920  # A desktop's own, so that its text can be read once it is enlarged.


def report_file(
    analysed: Sequence[tuple[RunFolder, Summary]],
    comparison: Comparison | None,
    whole: Summary | None = None,
) -> bytes:
    runs = [
        Run(f"run-{number}", folder.path.name, folder, analysis)
        for number, (folder, analysis) in enumerate(analysed, 1)
    ]
    return _standalone(
        "report.html",
        whole=whole if len(runs) > 1 else None,
        agents=len(entrants_of([run.folder for run in runs])),
        runs=runs,
        comparison=comparison,
        pictures={run.id: _key_pictures(run) for run in runs},
    )


def leaderboard_file(found: Leaderboard) -> bytes:
    tables = [(board, standings_on(board, found)) for board in found["boards"]]
    boards = [(board, rows, cost_plot(rows)) for board, rows in tables]
    return _standalone("leaderboard.html", found=found, boards=boards, letter_of=letter_of)


def _standalone(template: str, **values: object) -> bytes:
    style, script = ((STATIC / name).read_text("utf-8") for name in ("style.css", "page.js"))
    return render(template, root=None, style=style, script=script, **values)


def _key_pictures(run: Run) -> list[tuple[EpisodeRow, str]]:
    """Last screens: each status in turn, and no task twice with the same one."""
    kinds = [
        {each["task"]: each for each in run.analysis["episodes"] if each["state"] == status}
        for status in ("failed", "passed", "error", "unscored")
    ]
    found = []
    for episode in filter(None, chain(*zip_longest(*(kind.values() for kind in kinds)))):
        folder = Path(episode["folder"])
        if picture := _embedded(run.folder, folder / last_picture(folder)):
            found.append((episode, picture))
        if len(found) == MAX_PICTURES:
            break
    return found


def _embedded(run: RunFolder, path: Path) -> str | None:
    try:
        with Image.open(run.inside(path)) as whole:
            # A recorded page can be many screens tall.
            picture = whole.crop((0, 0, whole.width, min(whole.height, whole.width * 3 // 2)))
        picture.thumbnail((_WIDTH, _WIDTH))
        picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=60)
    except (OSError, Image.DecompressionBombError):
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
