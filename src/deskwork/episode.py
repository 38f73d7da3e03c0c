"""The one loop: look, ask the agent, act, and in the end check."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from functools import partial
from typing import NamedTuple, TypeVar

from deskwork.agents.thread import AgentThread
from deskwork.core.actions import Done
from deskwork.core.agent import Agent, Decision
from deskwork.core.env import Env
from deskwork.core.errors import Fault, ModelRefusedError, Owner
from deskwork.core.observation import Observation
from deskwork.core.options import Limits
from deskwork.core.outcome import Ending, Judgement, Outcome
from deskwork.core.timekeeper import Timekeeper
from deskwork.envs.desktop.base import SandboxEnv
from deskwork.envs.desktop.recording import Recording
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.store.files import WriteError

T = TypeVar("T")

CLOSE_SECONDS = 90
JUDGE_SECONDS = 1800


class Judge(NamedTuple):
    """A model that gives a verdict where there is no checker."""

    name: str
    ask: Callable[[EpisodeFolder, Outcome], Judgement]


class Turns(NamedTuple):
    """What episodes that share a machine wait for."""

    to_start: AbstractContextManager[object] = nullcontext()
    to_act: AbstractContextManager[object] = nullcontext()


ALONE = Turns()


class Episode:
    """One agent in one environment. Whatever goes wrong, `run` ends in an outcome.

    Only what must stop the whole run is raised: a full disk, or a judge's refusal of its key.
    """

    def __init__(
        self,
        task: str,
        seed: int,
        open_env: Callable[[], Env],
        make_agent: Callable[[Env], Agent],
        folder: EpisodeFolder,
        limits: Limits,
        judge: Judge | None = None,
    ) -> None:
        self.outcome = Outcome(task=task, seed=seed)
        self.folder = folder
        # What it is doing now, for a progress display.
        self.doing = "waiting"
        # When the agent was asked for the action that it has yet to give.
        self.asked_at: float | None = None
        # Whether its environment may be started early, and then stand idle until its turn.
        self.can_wait = False
        # Whether to record the screen, if its environment is a desktop.
        self.video = False
        # Whether to leave the environment open at the end, until `abandon` is called.
        self.keep_open = False
        self.env: Env | None = None
        # For whoever watches.
        self.instruction = ""
        self.last_decision: Decision | None = None
        self.last_seen: Observation | None = None
        self.fault: Fault | None = None
        self.on_step: Callable[[int, Decision, Observation], None] = lambda *_: None
        self._open_env = open_env
        self._make_agent = make_agent
        self._limits = limits
        self._judge = judge
        self._logs: dict[str, str] = {}
        self._abandoned = False
        self._waited = 0.0

    def run(self, turns: Turns = ALONE) -> Outcome:
        began = time.monotonic()
        try:
            with closing(Timekeeper()) as self._clock, ExitStack() as opened:
                opened.callback(self._close)
                self._check(self._start_and_play(turns))
        except WriteError:
            raise
        except (Exception, SystemExit) as error:
            fault = _as_fault(error)
            self.fault, self.outcome = fault, self.outcome.with_fault(fault)
            self._logs["fault"] = fault.log or traceback.format_exc()
        self.outcome.code_used = bool(self.env and "python" in self.env.used)
        self.outcome.seconds = round(time.monotonic() - began - self._waited, 2)
        if not self._abandoned:
            self.folder.add_logs((self.env.logs() if self.env else {}) | self._logs)
            self.folder.finish(self.outcome)
            if self._judge and self.outcome.status == "unscored":
                self.doing = "judging"
                self.outcome = consult(self._judge, self.folder, self.outcome)
        return self.outcome

    def abandon(self) -> None:
        """End it from another thread, leaving no outcome."""
        self._abandoned = True
        if self.env:
            self.env.close()

    def _start_and_play(self, turns: Turns) -> Env:
        limit = self._limits.max_start_seconds
        with self._turn(ALONE.to_act if self.can_wait else turns.to_act):
            with self._turn(turns.to_start):
                self.doing = "starting"
                self.env = env = self._within(self._open_env, limit, "task", "making the task")
                self.outcome.code_allowed = "python" in env.abilities
                self._within(env.start, limit, "application", "starting")
            self.doing = "ready"
            with self._turn(turns.to_act if self.can_wait else ALONE.to_act), self._recorded(env):
                self.outcome.ending = self._play(env)
        return env

    @contextmanager
    def _turn(self, turn: AbstractContextManager[object]) -> Iterator[None]:
        since = time.monotonic()
        with turn:
            self._waited += time.monotonic() - since
            yield

    @contextmanager
    def _recorded(self, env: Env) -> Iterator[None]:
        with ExitStack() as afterwards:
            if self.video and isinstance(env, SandboxEnv):
                afterwards.callback(Recording(env.session).save, self.folder.video)
            yield

    def _within(self, call: Callable[[], T], seconds: float, owner: Owner, what: str) -> T:
        if self._abandoned:
            raise InterruptedError
        return self._clock.call(call, seconds, owner, what)

    def _close(self) -> None:
        """The score is known by now, so trouble here is only logged."""
        try:
            if self.env and not self.keep_open:
                self._clock.call(self.env.close, CLOSE_SECONDS, "harness", "closing")
        except Exception:
            self._logs["closing"] = traceback.format_exc()

    def _play(self, env: Env) -> Ending:
        limit = self._limits.max_action_seconds
        instruction = self._within(lambda: env.instruction, limit, "task", "the instruction")
        self.folder.begin(instruction)
        seen = self._within(env.observe, limit, "harness", "the first look")
        self.folder.add_step(0, None, seen, 0)
        self.instruction, self.last_seen = instruction, seen
        deadline = time.monotonic() + self._limits.max_seconds
        with closing(AgentThread(lambda: self._make_agent(env))) as agent:
            while not env.conclusion:
                began = time.monotonic()
                if ending := self._reason_to_end(env, overdue=began > deadline):
                    return ending
                self.doing = f"step {self.outcome.steps + 1}"
                self.asked_at = began
                try:
                    decision = agent.decide(instruction, seen, deadline - began)
                except Fault:
                    raise
                except (Exception, SystemExit) as error:
                    # The agent's own crash is its failure, so the state is checked as it stands.
                    self._blame_agent(_headline(error))
                    self._logs["agent"] = traceback.format_exc()
                    return "agent_crash"
                finally:
                    self.asked_at = None
                if decision is None:
                    return "time_limit"
                self.outcome.usage += decision.usage
                step = partial(env.step, decision.action)
                seen = self._within(step, limit, "harness", f"action {self.outcome.steps + 1}")
                # Models are told to obey nothing in an observation, so a note joins the task.
                instruction += "".join(
                    f"\n\nThe user adds: {r.note}" for r in seen.rulings if r.note
                )
                self.outcome.steps += 1
                seconds = round(time.monotonic() - began, 3)
                self.folder.add_step(self.outcome.steps, decision, seen, seconds)
                self.last_decision, self.last_seen = decision, seen
                self.on_step(self.outcome.steps, decision, seen)
        last = env.conclusion
        self.outcome.answer = last.answer if isinstance(last, Done) else last.reason
        return "done" if isinstance(last, Done) else "gave_up"

    def _reason_to_end(self, env: Env, overdue: bool) -> Ending | None:
        if env.finished:
            return env.ending
        if self.outcome.steps >= self._limits.max_steps:
            return "step_limit"
        if limit := self._limits.max_cost:
            if (cost := self.outcome.usage.cost) is None:
                raise Fault(
                    "provider", "it reported no token counts, so no spend limit can be kept"
                )
            if cost >= limit:
                return "cost_limit"
        return "time_limit" if overdue else None

    def _blame_agent(self, what: str) -> None:
        self.outcome.fault, self.outcome.fault_owner = f"agent: {what}", "agent"

    def _check(self, env: Env) -> None:
        self.doing = "checking"
        verdict = self._within(env.evaluate, self._limits.max_check_seconds, "checker", "the check")
        if env.damage and not self.outcome.fault:
            self._blame_agent(env.damage)
        self.outcome = self.outcome.checked(verdict)


def consult(judge: Judge, folder: EpisodeFolder, outcome: Outcome) -> Outcome:
    """The outcome is stored by now, so if the judge breaks, another can be asked later."""
    try:
        with closing(Timekeeper()) as clock:
            ask = partial(judge.ask, folder, outcome)
            judgement = clock.call(ask, JUDGE_SECONDS, "provider", "the judge")
    except Exception as error:
        fault = _as_fault(error)
        folder.add_logs({"judge": fault.log or traceback.format_exc()})
        judgement = Judgement(
            by=judge.name, passed=None, reason=fault.message, fault_owner=fault.owner
        )
        if isinstance(fault, ModelRefusedError):  # It would refuse every other episode too.
            folder.add_judgement(judgement)
            raise
    folder.add_judgement(judgement)
    return outcome.judged(judgement)


def _as_fault(error: BaseException) -> Fault:
    return error if isinstance(error, Fault) else Fault("harness", _headline(error))


def _headline(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:1000]
