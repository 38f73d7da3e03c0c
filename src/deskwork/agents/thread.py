"""Running an agent so that it cannot hang its episode."""

import queue
import threading
from collections.abc import Callable

from deskwork.core.agent import Agent, Decision
from deskwork.core.observation import Observation


class AgentThread:
    """One thread makes the agent and takes all its turns, as thread-bound libraries need."""

    def __init__(self, make_agent: Callable[[], Agent]) -> None:
        self._turns: queue.SimpleQueue[tuple[str, Observation] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[Decision | BaseException] = queue.SimpleQueue()
        threading.Thread(target=self._work, args=(make_agent,), daemon=True).start()

    def decide(self, instruction: str, seen: Observation, seconds: float) -> Decision | None:
        """The agent's decision, or None if it took too long. What it raises is raised here."""
        self._turns.put((instruction, seen))
        try:
            result = self._results.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            return None
        if isinstance(result, BaseException):
            raise result
        return result

    def close(self) -> None:
        self._turns.put(None)

    def _work(self, make_agent: Callable[[], Agent]) -> None:
        try:
            agent = None
            while turn := self._turns.get():
                if agent is None:
                    agent = make_agent()
                chosen = agent.act(*turn)
                self._results.put(chosen if isinstance(chosen, Decision) else Decision(chosen))
        except BaseException as error:
            self._results.put(error)
