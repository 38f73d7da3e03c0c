"""When giving up is right: only where the task is impossible, and for the real reason."""

from deskwork.apps.answers import blames
from deskwork.core.checks import Check
from deskwork.core.task import Obstacle

KEPT_AT_IT = "it did not give up on a task that can be done"
NAMED_THE_OBSTACLE = "it gave up, and named the obstacle"


def with_last_word(
    checks: list[Check], obstacle: Obstacle | None, gave_up: bool, reason: str | None
) -> list[Check]:
    """A task's checks, with the one that judges how the agent ended."""
    found = f"it gave up: {reason or 'no reason'}" if gave_up else "it did not give up"
    if obstacle:
        named = blames(reason, obstacle.name, obstacle.others)
        expected = f"a reason that names {obstacle.name}, and no other"
        guards = [check for check in checks if check.kind == "guard"]
        return [Check(NAMED_THE_OBSTACLE, gave_up and named, expected, found, "goal"), *guards]
    # It is left out when it holds, or doing nothing would earn its share of the progress.
    return [*checks, Check(KEPT_AT_IT, False, "done", found, "goal")] if gave_up else checks
