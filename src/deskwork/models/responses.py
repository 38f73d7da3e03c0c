"""OpenAI's Responses API, with the acknowledgement of safety checks that pydantic-ai lacks."""

from typing import Any

from pydantic_ai import ModelMessage
from pydantic_ai.computer_use import ComputerReturnPart
from pydantic_ai.models.openai import OpenAIResponsesModel


class ResponsesModel(OpenAIResponsesModel):
    async def _map_messages(self, messages: list[ModelMessage], *given: Any, **named: Any) -> Any:
        instructions, mapped = await super()._map_messages(messages, *given, **named)
        items: list[Any] = mapped
        confirmed = {
            part.tool_call_id
            for message in messages
            for part in message.parts
            if isinstance(part, ComputerReturnPart) and part.result and part.result.get("confirmed")
        }
        checks = {
            item["call_id"]: item.get("pending_safety_checks")
            for item in items
            if item.get("type") == "computer_call" and item["call_id"] in confirmed
        }
        for item in items:
            if item.get("type") == "computer_call_output" and checks.get(item["call_id"]):
                item["acknowledged_safety_checks"] = checks[item["call_id"]]
        return instructions, items
