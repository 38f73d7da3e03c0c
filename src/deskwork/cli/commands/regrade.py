"""`deskwork regrade`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from deskwork.cli.options import Jobs, Json, OwnTasks, Yes

if TYPE_CHECKING:
    from deskwork.core.outcome import Outcome


def regrade(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder. It is not changed.")],
    out: Annotated[Path, Option(metavar="DIR", help="The new run folder.")],
    task: OwnTasks = None,
    jobs: Jobs = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Score a run again with today's checkers and no model, and list the verdicts that changed."""
    from deskwork.cli.commands.setup import offer_packages_for
    from deskwork.cli.output import print_json, say, stdout_kept_clear
    from deskwork.cli.progress import live_progress
    from deskwork.cli.tables import print_run
    from deskwork.reports.summary import summarize
    from deskwork.runs.pool import Pool, default_jobs
    from deskwork.runs.regrading import Regrading
    from deskwork.store.run_folder import RunFolder

    results = []
    with stdout_kept_clear():
        regrading = Regrading(RunFolder.open(run), task or [])
        offer_packages_for(entries := regrading.find_tasks(), yes)
        pool = Pool(jobs or default_jobs())
        with closing(regrading.new_run(out, entries)) as new, closing(regrading):
            work = regrading.work(new)
            with live_progress(pool, len(work)) as finished, pool:
                for result in pool.each(work):
                    results.append(result)
                    status = result.after.status
                    finished("kept" if result.why_kept else status, status, result.name)
            regrading.note_versions(new, results)
    results.sort(key=lambda result: result.name)
    summary, changed = summarize([new]), [result for result in results if result.has_changed]
    kept = {result.name: result.why_kept for result in results if result.why_kept}
    if as_json:
        changes = [
            {"episode": r.name, "before": _fields(r.before), "after": _fields(r.after)}
            for r in changed
        ]
        print_json({**summary, "changed": changes, "not_regraded": kept})
    else:
        print_run(summary, new)
        say(f"Regraded: {len(results) - len(kept)} of {len(results)}. Changed: {len(changed)}")
        for result in changed:
            say(f"  {result.name}: {_words(result.before)}, and now {_words(result.after)}")
        for why, count in Counter(kept.values()).most_common():
            say(f"Earlier verdicts kept, because {why.rstrip('.')}: {count}")
    if summary["errors"]:
        raise Exit(1)


def _fields(outcome: "Outcome") -> dict[str, object]:
    return outcome.model_dump(include={"status", "score", "progress"})


def _words(outcome: "Outcome") -> str:
    is_partial = outcome.status == "failed" and outcome.progress
    return f"failed with progress {outcome.progress:.2f}" if is_partial else outcome.status
