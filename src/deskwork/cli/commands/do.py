"""`deskwork do`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from deskwork.cli import agent_options as shared
from deskwork.cli.flags import OptionsCommand
from deskwork.cli.options import Json, Out
from deskwork.core.errors import UsageError

if TYPE_CHECKING:
    from deskwork.core.agent import Decision
    from deskwork.core.observation import Observation

_NO_MODEL = """No model is configured, and the goal has no numbered steps to follow. Either
  name a model:   --model anthropic:NAME, openai:NAME, google:NAME or ollama:NAME
                  (or --model NAME --base-url URL; or model = "..." in a --config file), or
  give the steps: '1. Type "tea" into the Search field. 2. Click the Go button.'"""


class DoCommand(OptionsCommand):
    takes = ("AgentOptions", "WebOptions", "size", "max_steps", "max_seconds", "max_cost")


def do(
    context: Context,
    goal: Annotated[str | None, Argument(metavar="GOAL", help="What to do, in words.")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Where to start.")] = None,
    agent: shared.AgentName = None,
    out: Out = None,
    judge: shared.Judge = None,
    config: shared.Config = None,
    as_json: Json = False,
) -> None:
    """Do a job on a website, asking you before anything risky."""
    from deskwork.agents.follow.parser import read_actions
    from deskwork.cli.output import print_json, say, stdout_kept_clear
    from deskwork.cli.tables import usage_line
    from deskwork.reports.summary import summarize
    from deskwork.reports.text import judged_line
    from deskwork.runs.pool import Pool
    from deskwork.runs.settings import plan_run
    from deskwork.suites.web import WebEntry
    from deskwork.suites.web.task_list import WebTask

    with stdout_kept_clear():
        settings = shared.read_settings(context)
        goal = _given_or_asked(goal, "GOAL", "What should the agent do?")
        url = _given_or_asked(url, "--url", "At which address?")
        if (
            settings.agent == "follow"
            and not settings.agent_options.model
            and not read_actions(goal)
        ):
            raise UsageError(_NO_MODEL)
        entries = [WebEntry.of(WebTask("job", goal, url))]
        settings.check(entries)
        folder, [episode] = plan_run(entries, settings, out)
        episode.on_step = _show_step
        pool = Pool(1)
        with pool:
            [outcome] = pool.each([lambda: pool.play(episode)])
    summary = summarize([folder])
    if as_json:
        print_json(summary)
    else:
        word = {"done": "Answer" if outcome.answer else "Done", "gave_up": "Gave up"}
        ending = word.get(outcome.ending) or f"Ended early ({outcome.ending.replace('_', ' ')})"
        detail = outcome.fault or outcome.answer
        say(f"{ending}: {detail}" if detail else f"{ending}.")
        if judged := judged_line(summary["episodes"][0]):
            say(judged)
        if usage := usage_line(summary["usage"]):
            say(usage)
        say(f"Screenshots, steps and decisions: {folder.path}")
    if summary["errors"]:
        raise Exit(1)


def _given_or_asked(value: str | None, name: str, question: str) -> str:
    if value and value.strip():
        return value.strip()
    print(question, end=" ", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline().strip()):
        raise UsageError(f'{name} is missing. Call it as: deskwork do "GOAL" --url URL')
    return answer


def _show_step(number: int, decision: "Decision", seen: "Observation") -> None:
    from deskwork.cli.output import notes, plain

    lines = [(decision.thought, "dim"), (seen.effect, ""), (seen.error, "red")]
    for index, (text, style) in enumerate(line for line in lines if line[0]):
        notes.print(plain(f"{'' if index else number:>3}  {text}", style), soft_wrap=True)
