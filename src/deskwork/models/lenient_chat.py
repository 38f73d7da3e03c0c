"""Chat Completions as servers other than OpenAI's speak it."""

from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel

_FINISH_REASONS = ("stop", "length", "tool_calls", "content_filter")


class LenientChatModel(OpenAIChatModel):
    """Takes a reply that lacks only bookkeeping, which small servers often leave out."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        reply = response.model_dump(warnings=False)
        if (error := reply.get("error")) and not reply.get("choices"):
            # Gateways that have already sent 200 put the real status in the body.
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            raise ModelHTTPError(status, self.model_name, error)
        _fill(reply, id="", model=self.model_name)
        reply["object"] = "chat.completion"
        for choice in reply.get("choices") or ():
            _fill(choice, index=0)
            _fill(choice.get("message"), role="assistant")
            if choice.get("finish_reason") not in _FINISH_REASONS:
                choice["finish_reason"] = "stop"
        _fill(reply.get("usage"), prompt_tokens=0, completion_tokens=0, total_tokens=0)
        return LenientChatCompletion.model_validate(reply)


def _fill(fields: dict[str, Any] | None, **defaults: object) -> None:
    if fields is not None:
        fields.update({name: value for name, value in defaults.items() if fields.get(name) is None})
