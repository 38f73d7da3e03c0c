"""A recorded episode as if the `direct` agent had played it.

That agent is run on the recorded screens, with a model that replies with the recorded actions. So
the prompts are the very ones that a trained model will meet, and each reply is known to be read.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from deskwork.agents.direct.agent import SAME_REPLY, Direct
from deskwork.core.actions import Action, Aimed, Drag, Scroll, Wait, action_json, batch_in
from deskwork.core.agent import AgentOptions
from deskwork.core.locators import element_of
from deskwork.core.observation import Observation, Point
from deskwork.core.outcome import Usage
from deskwork.models.model import Reply, Turn
from deskwork.prompting.coordinates import Frame
from deskwork.store.episode_folder import EpisodeFolder, TakenStep


class CannotRetellError(Exception):
    """Its message completes the words "episodes ..."."""


class Exchange(NamedTuple):
    system: str
    turns: Sequence[Turn]
    reply: str


class _Script:
    def __init__(self) -> None:
        self.reply = ""
        self.exchanges: list[Exchange] = []

    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        self.exchanges.append(Exchange(system, turns, self.reply))
        return Reply(self.reply, Usage())


def retell(folder: EpisodeFolder, options: AgentOptions) -> list[Exchange]:
    """Looks and actions that failed are left out, so that no model is taught them."""
    script, instruction = _Script(), folder.instruction()
    agent = Direct(options, script)
    (first,), *replies = _by_reply([*folder.steps()])
    seen = first.seen
    for steps in replies:
        if taken := [step for step in steps if _is_worth_teaching(step)]:
            script.reply = _reply(taken, seen, options)
            screens, read = [seen, *(step.seen for step in taken)], list[Any]()
            while len(read) < len(taken):
                action = agent.act(instruction, screens[len(read)]).action
                read += batch_in(action) or [action]
            if [each.type for each in read] != [step.action and step.action.type for step in taken]:
                raise CannotRetellError("with an action that the direct agent cannot take")
        latest = replace(steps[-1].seen, error=None)
        seen = latest if taken else replace(latest, effect=seen.effect, output=seen.output)
    if not script.exchanges:
        raise CannotRetellError("with no action")
    return script.exchanges


def _by_reply(steps: list[TakenStep]) -> list[list[TakenStep]]:
    groups: list[list[TakenStep]] = []
    for step in steps:
        if step.continues_batch:
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def _is_worth_teaching(step: TakenStep) -> bool:
    is_idle = isinstance(step.action, Wait) and not step.action.seconds
    return bool(step.action) and not (is_idle or step.seen.error)


def _reply(steps: list[TakenStep], seen: Observation, options: AgentOptions) -> str:
    frame = Frame(seen.screenshot, options)
    written = [_written(step.action, seen, frame, options) for step in steps if step.action]
    action = json.dumps(written if len(written) > 1 else written[0], ensure_ascii=False)
    thought = steps[0].thought.replace(SAME_REPLY, "")
    return f"{thought}\n\n```json\n{action}\n```".lstrip()


def _written(
    action: Action, seen: Observation, frame: Frame, options: AgentOptions
) -> dict[str, Any]:
    if action.runs_code:
        raise CannotRetellError("that used code")
    fields = action_json(action)
    if isinstance(action, Drag):
        source, *waypoints, target = (_target(aim, seen, frame, options) for aim in action.path)
        fields |= {"source": source, "target": target}
        fields |= {"waypoints": waypoints} if waypoints else {}
    elif isinstance(action, Aimed) and action.has_target:
        rest = {name: value for name, value in fields.items() if name not in Aimed.model_fields}
        fields = {"type": action.type} | _target(action, seen, frame, options) | rest
    if isinstance(action, Scroll):
        distance = frame.to_model(Point(action.dx, action.dy))
        fields |= {name: n for name, n in zip(("dx", "dy"), distance, strict=True) if n}
    return fields


def _target(aim: Aimed, seen: Observation, frame: Frame, options: AgentOptions) -> dict[str, Any]:
    """A model that sees no text can only point, and one that sees no picture only name an id."""
    element = element_of(aim, seen)
    if aim.x is not None and aim.y is not None and options.observation != "a11y":
        return frame.to_model(Point(aim.x, aim.y))._asdict()
    if not element:
        raise CannotRetellError("with a target that cannot be written in this form")
    if options.observation == "screenshot":
        return frame.to_model(element.box.center)._asdict()
    return {"element": element.id}
