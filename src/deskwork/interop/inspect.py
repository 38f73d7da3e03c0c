"""Deskwork's tasks for Inspect AI: `inspect eval deskwork/tasks -T tasks=demo --model ...`."""

import base64
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anyio import CancelScope, to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef

from deskwork.core.errors import DeskworkError, UsageError
from deskwork.core.options import DEFAULT_LIMITS, DEFAULT_OPTIONS, EnvOptions, Limits
from deskwork.core.task import InstructionKind

if TYPE_CHECKING:
    from deskwork.episode import Episode


@task
def tasks(
    tasks: str | list[str] = "demo",
    seeds: int | list[int] = 0,
    instruction: InstructionKind = DEFAULT_OPTIONS.instruction,
    code: bool = DEFAULT_OPTIONS.code,
    max_steps: int = DEFAULT_LIMITS.max_steps,
    out: str | None = None,
    max_seconds: float = DEFAULT_LIMITS.max_seconds,
) -> Task:
    """`tasks` is any TASKS value, or several. The episodes also go into a run folder at `out`."""
    # Inspect imports this module whenever it starts, so the rest of Deskwork comes only now.
    from deskwork.runs.driven import new_episode, new_run
    from deskwork.suites.selection import runnable, select

    chosen = runnable(select([tasks] if isinstance(tasks, str) else tasks))
    entries, numbers = {entry.id: entry for entry in chosen}, _whole_numbers(seeds)
    options = EnvOptions.checked(instruction=instruction, code=code)
    limits = Limits.checked(max_steps=max_steps, max_seconds=max_seconds)
    run = new_run("inspect", chosen, options, limits, Path(out) if out else None)
    samples = [
        Sample(input=name, id=f"{name}@{seed}", metadata={"task": name, "seed": seed})
        for name in entries
        for seed in numbers
    ]

    def plan(name: str, seed: int) -> "Episode":
        return new_episode(entries[name], seed, run, options, limits)

    return Task(dataset=samples, solver=_work(plan), scorer=checked())


def _whole_numbers(seeds: object) -> list[int]:
    """Inspect reads `-T seeds=0,1` as a list of strings."""
    given = seeds if isinstance(seeds, Iterable) and not isinstance(seeds, str) else [seeds]
    try:
        return [int(str(seed)) for seed in given]
    except ValueError:
        raise UsageError(f"seeds must be whole numbers, as in seeds=0,1, not {seeds!r}.") from None


def _work(plan: Callable[[str, int], "Episode"]) -> Solver:
    @solver(name="deskwork")
    def make() -> Solver:
        return partial(_solve, plan)

    return make()


async def _solve(
    plan: Callable[[str, int], "Episode"], state: TaskState, generate: Generate
) -> TaskState:
    from inspect_ai.util import concurrency

    from deskwork.interop.messages import ACTIONS, tell
    from deskwork.prompting.data import DataMarker
    from deskwork.runs.pool import default_jobs

    marker = DataMarker()

    def shown() -> list[Content]:
        content: list[Content] = [ContentText(text=tell(episode, marker))]
        if seen := episode.screen:
            picture = base64.b64encode(seen.screenshot).decode()
            content.append(ContentImage(image=f"data:image/jpeg;base64,{picture}"))
        return content

    async def act(action: str) -> Any:
        await to_thread.run_sync(episode.step, action)
        return shown()

    async def look() -> Any:
        await to_thread.run_sync(episode.look)
        return shown()

    async def finish(answer: str = "", give_up: bool = False) -> Any:
        await to_thread.run_sync(partial(episode.finish, answer, give_up=give_up))
        return shown()

    async with concurrency("deskwork", default_jobs()):
        episode = plan(state.metadata["task"], state.metadata["seed"])
        await to_thread.run_sync(episode.start)
        try:
            state.messages = [
                ChatMessageSystem(content=marker.rule),
                ChatMessageUser(content=shown()),
            ]
            state.tools = [
                _tool(act, f"Take one action on the screen.\n\n{ACTIONS}", action="Its JSON."),
                _tool(look, "See the screen again."),
                _tool(
                    finish,
                    "End the task.",
                    answer="The answer, if one was asked for.",
                    give_up="Whether the task cannot be done.",
                ),
            ]
            while not episode.over:
                state = await generate(state, tool_calls="single")
                if state.completed or not state.output.message.tool_calls:
                    break
        finally:
            # Also at one of Inspect's own limits, the state is checked and the sandbox ends.
            with CancelScope(shield=True):
                outcome = await to_thread.run_sync(episode.finish, state.output.completion or None)
            state.store.set("outcome", outcome.model_dump(mode="json"))
    return state


def _tool(function: Callable[..., Any], description: str, **parameters: str) -> Tool:
    named = function.__name__
    return ToolDef(function, named, description, parameters, parallel=False).as_tool()


@scorer(metrics=[mean(), stderr()])
def checked() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        outcome = state.store.get("outcome")
        if outcome["score"] is None:  # Inspect then counts an error, and not a zero.
            raise DeskworkError(outcome["fault"] or f"{outcome['task']} has no checker.")
        failed = [check["name"] for check in outcome["checks"] if not check["passed"]]
        explanation = f"Not so: {'; '.join(failed)}" if failed else None
        return Score(value=outcome["score"], answer=outcome["answer"], explanation=explanation)

    return score
