"""A model's verdict on an episode that has no checker."""

import io
import json
from collections.abc import Sequence
from typing import Literal

from PIL import Image, ImageChops, ImageStat
from pydantic import BaseModel, ValidationError

from deskwork.core.actions import Done, action_json, explain
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import Fault
from deskwork.core.outcome import Judgement, Outcome
from deskwork.models.endpoint import split_model
from deskwork.prompting import Conversation, one_line
from deskwork.prompting.prompts import prompt
from deskwork.prompting.replies import UnusableReplyError
from deskwork.prompting.replies.objects import json_objects
from deskwork.prompting.screen import result_of_action
from deskwork.store.episode_folder import EpisodeFolder, TakenStep

MAX_SCREENSHOTS = 8
MAX_ACTIONS = 200
MAX_REASON = 2000


class _Reply(BaseModel):
    reason: str
    verdict: Literal["passed", "failed"]


def judge_options(name: str, agent: AgentOptions) -> AgentOptions:
    """`--base-url` is the judge's too, unless it belongs to a model of another provider."""
    judge = AgentOptions(model=name, base_url=agent.base_url, image_edge=agent.image_edge)
    if agent.model and split_model(agent)[0] != split_model(judge)[0]:
        return judge.model_copy(update={"base_url": None})
    return judge


def judge(folder: EpisodeFolder, outcome: Outcome, options: AgentOptions) -> Judgement:
    """Ask the model. If it gives no verdict, that is a `Fault` and never a failure of the agent."""
    conversation, steps = Conversation(options), [*folder.steps()]
    data = conversation.data
    acted = [step for step in steps[1:] if not (step.action and step.action.ends_episode)]
    question = prompt(
        __file__,
        "judge_question",
        goal=folder.instruction(),
        actions=data("\n".join(map(_in_words, acted[-MAX_ACTIONS:]))),
        ending=outcome.ending.replace("_", " "),
        screen=data(steps[-1].seen.text),
    )
    parts: list[str | bytes] = [question]
    for step in key_steps(steps):
        when = f"after action {step.number}" if step.number else "at the start"
        parts += [f"The screen {when}:", conversation.frame(step.seen).picture]
    if outcome.answer:  # It comes after all the evidence, and nowhere among it.
        parts.append(prompt(__file__, "judge_claim", answer=data(outcome.answer)))
    try:
        reply = conversation.ask(prompt(__file__, "judge"), parts, _read_reply)
    except UnusableReplyError as error:
        raise Fault("checker", f"the judge's replies could not be used. {error}") from None
    record = conversation.decide(Done(), "")
    folder.add_logs({"judge": json.dumps(record.details["calls"], indent=2)})
    return Judgement(
        by=str(options.model),
        passed=reply.verdict == "passed",
        reason=one_line(reply.reason, MAX_REASON),
        usage=record.usage,
    )


def key_steps(steps: Sequence[TakenStep]) -> list[TakenStep]:
    """The first screen, the last, and those on either side of the largest changes.

    What comes just before a new page is a form as it was sent, which is often the only evidence.
    """
    small = [_thumbnail(step.seen.screenshot) for step in steps]
    changes = {
        index: ImageStat.Stat(ImageChops.difference(small[index - 1], small[index])).mean[0]
        for index in range(1, len(steps))
    }
    wanted = [len(steps) - 1, 0]
    for index in sorted(changes, key=lambda index: -changes[index]):
        wanted += [index - 1, index]
    distinct: dict[bytes, int] = {}
    for index in wanted:
        distinct.setdefault(steps[index].seen.screenshot, index)
    return [steps[index] for index in sorted([*distinct.values()][:MAX_SCREENSHOTS])]


def _thumbnail(screenshot: bytes) -> Image.Image:
    return Image.open(io.BytesIO(screenshot)).convert("L").resize((160, 90))


def _in_words(step: TakenStep) -> str:
    action = json.dumps(action_json(step.action), ensure_ascii=False) if step.action else "(unread)"
    return f"{step.number}. {one_line(action, 300)} -> {one_line(result_of_action(step.seen), 300)}"


def _read_reply(text: str) -> _Reply:
    """Only the field counts. The words around it may say anything."""
    if len(objects := json_objects(text)) != 1:
        raise UnusableReplyError("It should be exactly one JSON object.")
    verdict = str(objects[0].get("verdict")).strip().lower()
    try:
        return _Reply.model_validate(objects[0] | {"verdict": verdict})
    except ValidationError as error:
        raise UnusableReplyError(f"{explain(error)}.") from None
