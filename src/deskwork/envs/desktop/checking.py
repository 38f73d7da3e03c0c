"""Running a task's check, out of the agent's reach unless the task counts on being within it."""

from contextlib import closing

from deskwork.core.desk import Desk
from deskwork.core.outcome import Check, Verdict
from deskwork.core.task import Task
from deskwork.envs.desktop.isolation import CheckDesk, TaskDesk


def run_check(task: Task, desk: TaskDesk) -> Verdict:
    """A task that gives no kinds is checked among the agent's programs, settings and /tmp.

    Kinds are known only from a result. So the isolated check comes first, and it stands if either
    result has a kind. No state that the agent leaves can then choose the weaker way.
    """
    with closing(CheckDesk(desk)) as apart:
        try:
            isolated = _verdict(task, apart)
        except Exception:
            if _is_shipped(task) or not apart.differed or (loose := _verdict(task, desk)).has_kinds:
                raise
            return loose
    if _is_shipped(task) or isolated.has_kinds or not apart.differed:
        return isolated
    loose = _verdict(task, desk)
    return isolated if loose.has_kinds else loose


def _verdict(task: Task, desk: Desk) -> Verdict:
    checks = list(task.check(desk))
    if not checks or not all(isinstance(check, Check) for check in checks):
        raise TypeError("check() must return a list of one or more Check objects")
    return Verdict(checks)


def _is_shipped(task: Task) -> bool:
    return type(task).__module__.startswith("deskwork.apps.")
