"""`deskwork look`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deskwork.cli.options import Json
from deskwork.core.errors import DeskworkError, UsageError


def look(
    url: Annotated[str, Argument(metavar="URL", help="An address, or the path of a page.")],
    out: Annotated[Path, Option(metavar="FILE", help="The marked picture.")] = Path("look.png"),
    size: Annotated[str, Option(help="The viewport's size.")] = "1280x720",
    scale: Annotated[float, Option(help="The device pixel ratio.")] = 1,
    profile: Annotated[Path | None, Option(metavar="DIR", help="A browser profile.")] = None,
    storage_state: Annotated[Path | None, Option(metavar="FILE", help="A saved login.")] = None,
    as_json: Json = False,
) -> None:
    """Print what an agent would be shown of a page, and save its picture with marks."""
    from deskwork.cli.output import notes, plain, print_json, say
    from deskwork.core.options import WebOptions, read_size
    from deskwork.envs.profiles import signed_in
    from deskwork.envs.web import WebEnv
    from deskwork.screen.marks import draw_marks
    from deskwork.store.files import write

    if out.is_dir() or not out.parent.is_dir():
        raise UsageError(f"Cannot save the picture as {out}: name a file in a folder that exists.")
    if ":" not in url and len(url) < 255 and Path(url).is_file():
        url = Path(url).resolve().as_uri()
    profile = signed_in(WebOptions(profile=profile, storage_state=storage_state), url).profile
    with WebEnv(
        url, size=read_size(size), scale=scale, profile=profile, storage_state=storage_state
    ) as env:
        seen = env.observe()
    if seen.error:
        raise DeskworkError(seen.error)
    write(out, draw_marks(seen))
    if as_json:
        elements = [asdict(e) | {"box": e.box._asdict()} for e in seen.elements]
        print_json({"url": seen.url, "text": seen.text, "elements": elements, "picture": str(out)})
    else:
        say(seen.text)
        notes.print(plain(f"Marked picture: {out}"), soft_wrap=True)
