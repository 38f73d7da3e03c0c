"""`deskwork export`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from deskwork.cli.flags import OptionsCommand, given
from deskwork.cli.options import Json
from deskwork.core.errors import UsageError

if TYPE_CHECKING:
    from deskwork.store.run_folder import RunFolder

# What was written: for --json, and as lines of text.
_Written = tuple[object, list[str]]


class ExportCommand(OptionsCommand):
    takes = ("observation", "coordinates", "image_edge", "base_model", "history", "system_prompt")


def export(
    context: Context,
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, Option(metavar="PATH", help="The Parquet file, or else the folder.")],
    atif: Annotated[bool, Option("--atif", help="Write every episode as ATIF instead.")] = False,
    spider2v: Annotated[
        bool, Option("--spider2v", help="Write Spider2-V's results folders instead.")
    ] = False,
    online_mind2web: Annotated[
        bool, Option("--online-mind2web", help="Write web jobs for WebJudge instead.")
    ] = False,
    chat: Annotated[
        bool, Option("--chat", help="Write conversations with pictures, for fine-tuning, instead.")
    ] = False,
    outcome: Annotated[
        Literal["passed", "failed", "all"] | None,
        Option(help="With --chat: which episodes. [default: passed]"),
    ] = None,
    split: Annotated[
        Literal["train", "test", "all"] | None,
        Option(help="With --chat: which tasks. [default: train]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the passed episodes of runs as Multimodal-Mind2Web records."""
    from deskwork.cli.output import print_json, say
    from deskwork.store.run_folder import RunFolder

    if atif + spider2v + online_mind2web + chat > 1:
        raise UsageError("Give only one of --atif, --spider2v, --online-mind2web and --chat.")
    for_chat = [*given(context), *["outcome"] * bool(outcome), *["split"] * bool(split)]
    if for_chat and not chat:
        raise UsageError(f"--{for_chat[0].replace('_', '-')} is for an export with --chat.")
    opened = [*map(RunFolder.open, runs)]
    if chat:
        value, lines = _chat(opened, out, given(context), outcome or "passed", split or "train")
    elif online_mind2web:
        value, lines = _online_mind2web(opened, out)
    elif spider2v:
        value, lines = _spider2v(opened, out)
    elif atif:
        value, lines = _atif(opened, out)
    else:
        value, lines = _mind2web(opened, out)
    if as_json:
        print_json(value)
    else:
        say("\n".join(lines))


def _mind2web(runs: "list[RunFolder]", out: Path) -> _Written:
    from deskwork.interop import mind2web_export

    exported = mind2web_export.export(runs, out)
    wrote = f"Wrote {exported.file}. Tasks: {exported.tasks}, steps: {exported.steps}."
    return vars(exported), [wrote, *_left_out(exported.left_out)]


def _atif(runs: "list[RunFolder]", out: Path) -> _Written:
    from deskwork.interop.atif import export_atif

    files = export_atif(runs, out)
    return [*map(str, files)], [f"Wrote {len(files)} trajectories to {out}."]


def _chat(
    runs: "list[RunFolder]", out: Path, options: dict[str, object], outcome: str, split: str
) -> _Written:
    from deskwork.cli.output import stdout_kept_clear
    from deskwork.core.agent import AgentOptions
    from deskwork.interop.chat_export import export_chat

    with stdout_kept_clear():
        exported = export_chat(runs, out, AgentOptions.among(options), outcome, split)
    files = " and ".join(exported.files)
    wrote = f"Wrote {files}. Episodes: {exported.episodes}, rows: {exported.rows}."
    return vars(exported), [wrote, *_left_out(exported.left_out)]


def _online_mind2web(runs: "list[RunFolder]", out: Path) -> _Written:
    from deskwork.interop.online_mind2web import export_for_webjudge

    exported = export_for_webjudge(runs, out)
    wrote = f"Wrote {out}. Tasks: {len(exported.tasks)}."
    return vars(exported), [wrote, *_left_out(exported.left_out)]


def _spider2v(runs: "list[RunFolder]", out: Path) -> _Written:
    from deskwork.interop.desktop_env.results import export_results

    exported = export_results(runs, out)
    lines = [
        f"Wrote {each.folder}. Scored: {each.scored}, errors: {each.errors}."
        for each in exported.experiments
    ]
    if len(exported.experiments) > 1:
        lines += ["Each further play of a task, and each other set of options, has its own folder."]
    if any(each.errors for each in exported.experiments):
        lines += ["An error has no result.txt, so a mean over those files leaves it out."]
    if exported.left_out:
        lines += _left_out({"episodes of other suites": exported.left_out})
    return asdict(exported), lines


def _left_out(counts: Mapping[str, int]) -> list[str]:
    return [f"Left out: {reason}: {count}" for reason, count in counts.items()]
