"""The messages between Deskwork and a model that holds its vendor's computer tool."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from typing import Any

from PIL import Image
from pydantic import TypeAdapter
from pydantic_ai import (
    BinaryImage,
    ComputerTool,
    ModelRequest,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.computer_use import (
    COMPUTER_KIND,
    ComputerArgs,
    ComputerResult,
    ComputerReturnPart,
)
from pydantic_ai.models import ModelRequestParameters

from deskwork.agents.native.call import Call
from deskwork.agents.native.history import History, contents
from deskwork.core.action_base import BaseAction
from deskwork.core.action_help import description, parameters
from deskwork.core.actions import ACTIONS, Aimed, Done, Wait
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError
from deskwork.models.catalog import check_model
from deskwork.models.endpoint import find_endpoint, split_model
from deskwork.models.model import Reply
from deskwork.models.remote import RemoteModel, image
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.docs import SEARCH, SearchDocs

COMPUTER = "computer"
SYSTEM = (files(__package__) / "prompt.md").read_text(encoding="utf-8")
# What no vendor's computer tool has. Its tool can wait, and a reply with no call means `done`.
FUNCTIONS: dict[str, type[BaseAction]] = {
    name: kind
    for name, kind in {**ACTIONS, SEARCH: SearchDocs}.items()
    if not (kind.is_input or kind.runs_code or kind in (Wait, Done))
}

_Part = UserPromptPart | ToolReturnPart[Any, Any]


@dataclass(frozen=True)
class Exchange:
    reply: Reply
    calls: list[Call]
    # For the run folder.
    details: dict[str, Any]


class Conversation:
    def __init__(self, options: AgentOptions) -> None:
        self._model = _open(options)
        self._functions = [name for name in FUNCTIONS if name in options.abilities]
        self.history = History(options, self._model.profile)
        self.system = SYSTEM

    def say(self, text: str, frame: Frame) -> Exchange:
        return self._send([UserPromptPart([text, image(frame.picture)])], frame)

    def report(self, calls: Sequence[Call], news: str, frame: Frame, then: str = "") -> Exchange:
        """Answer each call. The last answer also holds the news and the screen as it is now."""
        *earlier, last = calls
        version = self._model.profile.get("anthropic_computer_tool_version", "")
        # Anthropic's toolset answers a failed call in words alone.
        is_apart = last.error and last.tool == COMPUTER and "toolset" in version
        parts = [_answer(call, "", None) for call in earlier]
        parts.append(_answer(last, news, None if is_apart else frame.picture))
        if is_apart:
            parts.append(UserPromptPart(["The screen now:", image(frame.picture)]))
        return self._send([*parts, UserPromptPart([then])] if then else parts, frame)

    def _send(self, parts: list[_Part], frame: Frame) -> Exchange:
        history, request = self.history, ModelRequest(parts, instructions=self.system)
        details: dict[str, Any] = {} if history.messages else {"system": self.system}
        messages = history.leading_to(request)
        response = self._model.request(messages, self._tools(frame), cache=history.is_stable)
        history.add(response)
        reply, sent = self._model.read(response), contents(request)
        calls = [self._read_call(part) for part in response.tool_calls]
        details |= {
            "prompt": "\n".join(item for item in sent if isinstance(item, str)),
            "pictures": [_size(item) for item in sent if isinstance(item, BinaryImage)],
            **({"reasoning": reply.reasoning} if reply.reasoning else {}),
            "reply": reply.text,
            "calls": [{"tool": call.tool, "actions": call.actions} for call in calls],
            "ending": reply.ending,
            "usage": asdict(reply.usage),
        }
        return Exchange(reply, calls, details)

    def _tools(self, frame: Frame) -> ModelRequestParameters:
        # pydantic-ai sends the vendor's own tool in the place of the one of this kind.
        computer = ToolDefinition(
            name=COMPUTER,
            parameters_json_schema=TypeAdapter(ComputerArgs).json_schema(),
            tool_kind=COMPUTER_KIND,
        )
        return ModelRequestParameters(
            function_tools=[computer, *map(_function, self._functions)],
            native_tools=[ComputerTool(display_size=frame.size)],
        )

    def _read_call(self, part: ToolCallPart[Any]) -> Call:
        call = Call(part.tool_call_id, part.tool_name, [], _caution(part))
        arguments = part.args_as_dict()
        if part.tool_name in self._functions:
            call.actions = [{"type": "function", "action": arguments | {"type": part.tool_name}}]
        elif part.tool_name != COMPUTER:
            call.error = f"There is no tool named {part.tool_name!r}."
        elif isinstance(actions := arguments.get("actions"), list) and actions:
            call.actions = actions
        else:
            call.error = "The call holds no action that can be read."
        return call


def _open(options: AgentOptions) -> RemoteModel:
    provider, name = split_model(options)
    if provider not in ("ollama", "local"):
        check_model(options)
        endpoint = find_endpoint(options)
        # Only these APIs have a computer tool.
        if provider in ("openai", "azure"):
            endpoint = replace(endpoint, api="responses")
        elif provider == "bedrock" and endpoint.makers_name.startswith("claude"):
            endpoint = replace(endpoint, api="messages")
        model = RemoteModel(endpoint, options)
        if model.has_computer_tool:
            return model
    raise UsageError(
        f"No vendor's computer-use tool is known for {provider}:{name}. The native agent needs "
        "a model such as anthropic:claude-sonnet-4-6, openai:gpt-5.4 or "
        "google:gemini-3-flash-preview. If it is one of those under another name, give "
        "--base-model. Any model works with --agent direct or --agent seeact."
    )


def _function(name: str) -> ToolDefinition:
    kind = FUNCTIONS[name]
    text = description(kind)
    # The pointer is the target, so that the model meets only its own tool's kind of position.
    if issubclass(kind, Aimed) and kind.needs_target:
        text += " It acts on what is under the pointer, so move the pointer there first."
    return ToolDefinition(name=name, description=text, parameters_json_schema=parameters(kind))


def _caution(part: ToolCallPart[Any]) -> str | None:
    details = part.provider_details or {}
    # pydantic-ai reports Google's safety decisions, but passes over OpenAI's safety checks.
    checks = details.get("computer_call", {}).get("pending_safety_checks") or []
    reasons = [check.get("message") or check.get("code") for check in checks]
    if "confirmation" in details:
        reasons.append(details["confirmation"])
    return " ".join(reason or "No reason was given." for reason in reasons) or None


def _answer(call: Call, news: str, screen: bytes | None) -> _Part:
    summary = "Done."
    if call.error:
        summary = f"Stopped after {call.performed} of {len(call.actions)} actions. {call.error}"
    summary = f"{summary}\n{news}".strip()
    outputs = [item for item in call.outputs if item != screen] + ([screen] if screen else [])
    content = [summary, *(image(item) if isinstance(item, bytes) else item for item in outputs)]
    if call.tool != COMPUTER:
        return ToolReturnPart(call.tool, content, call.id)
    result: ComputerResult = {"performed": call.performed}
    if call.error:
        result["error"] = summary
    elif news:
        result["actions_changed"] = True  # Or OpenAI would be sent the picture without the words.
    if call.is_approved:
        result["confirmed"] = True
    return ComputerReturnPart(call.tool, content, call.id, metadata=result)


def _size(picture: BinaryImage) -> list[int]:
    return list(Image.open(io.BytesIO(picture.data)).size)
