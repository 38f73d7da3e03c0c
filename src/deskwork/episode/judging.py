"""Asking for a verdict on an episode that has no checker."""

import traceback
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from deskwork.core.errors import ModelRefusedError, as_fault
from deskwork.core.outcome import Judgement, Outcome
from deskwork.episode.deadline import DeadlineRunner
from deskwork.store.episode_folder import EpisodeFolder

JUDGE_SECONDS = 1800


class Judge(NamedTuple):
    """A model that gives a verdict where there is no checker."""

    name: str
    ask: Callable[[EpisodeFolder, Outcome], Judgement]


def consult(judge: Judge, folder: EpisodeFolder, outcome: Outcome) -> Outcome:
    """The outcome is stored by now, so if the judge breaks, another can be asked later."""
    try:
        with closing(DeadlineRunner()) as runner:
            ask = partial(judge.ask, folder, outcome)
            judgement = runner.call(ask, JUDGE_SECONDS, "provider", "the judge")
    except Exception as error:
        fault = as_fault(error)
        folder.add_logs({"judge": fault.log or traceback.format_exc()})
        judgement = Judgement(
            by=judge.name, passed=None, reason=fault.message, fault_owner=fault.owner
        )
        if isinstance(fault, ModelRefusedError):  # It would refuse every other episode too.
            folder.add_judgement(judgement)
            raise
    folder.add_judgement(judgement)
    return outcome.judged(judgement)
