"""The one loop: look, ask the agent, act, and in the end check."""

import time
import traceback
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from deskwork.agents.thread import AgentThread
from deskwork.core.actions import Done
from deskwork.core.agent import Agent, Decision
from deskwork.core.env import Env
from deskwork.core.errors import Fault
from deskwork.core.observation import Observation
from deskwork.core.options import Limits
from deskwork.core.outcome import Ending, Judgement, Outcome
from deskwork.store.run_folder import EpisodeFolder


class Judge(NamedTuple):
    """A model that gives a verdict where there is no checker."""

    name: str
    ask: Callable[[EpisodeFolder, Outcome], Judgement]


class Episode:
    """One agent in one environment. Whatever goes wrong, `run` ends in an outcome."""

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
        self.env: Env | None = None
        self.fault: Fault | None = None
        self.on_step: Callable[[int, Decision, Observation], None] = lambda *_: None
        self._open_env = open_env
        self._make_agent = make_agent
        self._limits = limits
        self._judge = judge
        self._logs: dict[str, str] = {}
        self._abandoned = False

    def run(self) -> Outcome:
        began = time.monotonic()
        self.doing = "starting"
        try:
            with closing(self._open_env()) as self.env:
                self.outcome.code_allowed = "python" in self.env.abilities
                self.outcome.ending = self._play(self.env.start())
                self._check(self.env)
        except Exception as error:
            fault = _as_fault(error)
            self.fault, self.outcome = fault, self.outcome.spoiled_by(fault)
            self._logs["fault"] = fault.log or traceback.format_exc()
        self.outcome.code_used = bool(self.env and "python" in self.env.used)
        self.outcome.seconds = round(time.monotonic() - began, 2)
        if not self._abandoned:
            self.folder.add_logs((self.env.logs() if self.env else {}) | self._logs)
            self.folder.finish(self.outcome)
            if self._judge and self.outcome.status == "unscored":
                self._consult(self._judge)
        return self.outcome

    def abandon(self) -> None:
        """End it from another thread, leaving no outcome."""
        self._abandoned = True
        if self.env:
            self.env.close()

    def _play(self, env: Env) -> Ending:
        instruction = env.instruction
        self.folder.begin(instruction)
        seen = env.observe()
        self.folder.add_step(0, None, seen, 0)
        deadline = time.monotonic() + self._limits.max_seconds
        with closing(AgentThread(lambda: self._make_agent(env))) as agent:
            while not env.conclusion:
                began = time.monotonic()
                if ending := self._reason_to_end(env, overdue=began > deadline):
                    return ending
                self.doing = f"step {self.outcome.steps + 1}"
                try:
                    decision = agent.decide(instruction, seen, deadline - began)
                except Fault:
                    raise
                except (Exception, SystemExit) as error:
                    # The agent's own crash is its failure, so the state is checked as it stands.
                    self._blame_agent(_headline(error))
                    self._logs["agent"] = traceback.format_exc()
                    return "agent_crash"
                if decision is None:
                    return "time_limit"
                self.outcome.usage += decision.usage
                seen = env.step(decision.action)
                # Models are told to obey nothing in an observation, so a note joins the task.
                instruction += "".join(
                    f"\n\nThe user adds: {r.note}" for r in seen.rulings if r.note
                )
                self.outcome.steps += 1
                seconds = round(time.monotonic() - began, 3)
                self.folder.add_step(self.outcome.steps, decision, seen, seconds)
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
        verdict = env.evaluate()
        if env.damage and not self.outcome.fault:
            self._blame_agent(env.damage)
        self.outcome.checks, self.outcome.score = verdict.checks, verdict.score
        self.outcome.marks = verdict.marks
        if verdict.checks:
            self.outcome.status = "passed" if verdict.passed else "failed"

    def _consult(self, judge: Judge) -> None:
        """The outcome is stored by now, so if the judge breaks, another can be asked later."""
        self.doing = "judging"
        try:
            judgement = judge.ask(self.folder, self.outcome)
        except Exception as error:
            self.fault = fault = _as_fault(error)
            self.folder.add_logs({"judge": fault.log or traceback.format_exc()})
            judgement = Judgement(
                by=judge.name, passed=None, reason=fault.message, fault_owner=fault.owner
            )
        self.folder.add_judgement(judgement)
        self.outcome = self.outcome.judged(judgement)


def _as_fault(error: Exception) -> Fault:
    return error if isinstance(error, Fault) else Fault("harness", _headline(error))


def _headline(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:1000]
