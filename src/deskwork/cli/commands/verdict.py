"""`deskwork verdict`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from deskwork.cli import agent_options as shared
from deskwork.cli.flags import OptionsCommand, given
from deskwork.cli.options import Json
from deskwork.core.errors import UsageError


class Word(StrEnum):
    passed = "passed"
    failed = "failed"


class VerdictCommand(OptionsCommand):
    takes = ("base_url",)


def verdict(
    context: Context,
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder, or one episode's folder.")],
    word: Annotated[Word | None, Argument(metavar="[passed|failed]", help="Your verdict.")] = None,
    task: Annotated[str | None, Option(metavar="ID", help="Which of the run's tasks.")] = None,
    note: Annotated[str, Option(help="Your reason.")] = "",
    judge: shared.Judge = None,
    as_json: Json = False,
) -> None:
    """Score episodes that have no checker: one by your own verdict, or the rest by a model's."""
    from deskwork.cli.tables import show_report
    from deskwork.core.agent import AgentOptions
    from deskwork.core.outcome import PERSON, Judgement
    from deskwork.models.catalog import check_model
    from deskwork.runs import judge as judging
    from deskwork.runs.unscored import only_one, open_for_verdicts

    if bool(word) == bool(judge):
        raise UsageError("Give either your verdict, passed or failed, or --judge MODEL.")
    folder, episodes = open_for_verdicts(run)
    if word:
        mine = Judgement(by=PERSON, passed=word == Word.passed, reason=note)
        only_one(episodes, task).add_judgement(mine)
    else:
        check_model(options := AgentOptions(model=judge, **given(context)))
        chosen = only_one(episodes, task) if task else None
        for episode, outcome in episodes:
            if outcome.score is None and chosen in (None, episode):
                episode.add_judgement(judging.judge(episode, outcome, options))
    show_report(folder, as_json)
