"""Replies and errors in each provider's wire format."""

import itertools
import json
from dataclasses import dataclass, field

TOKENS_IN, TOKENS_OUT = 1000, 100
_ids = itertools.count()


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encoded(self):
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


def chat(text, finish="stop", **message):
    choice = {"role": "assistant", "content": text, **message}
    return Answer(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1750000000,
            "model": "some-model",
            "choices": [{"index": 0, "message": choice, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": TOKENS_IN,
                "completion_tokens": TOKENS_OUT,
                "total_tokens": TOKENS_IN + TOKENS_OUT,
            },
        }
    )


def responses(*items, incomplete=None):
    def item(given):
        if not isinstance(given, str):
            return given
        content = [{"type": "output_text", "text": given, "annotations": []}]
        message = {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant"}
        return message | {"status": "completed", "content": content}

    return Answer(
        {
            "id": f"resp_{next(_ids)}",
            "object": "response",
            "created_at": 1750000000,
            "model": "gpt-5.4",
            "status": "incomplete" if incomplete else "completed",
            "incomplete_details": incomplete and {"reason": incomplete},
            "output": [item(given) for given in items],
            "usage": {
                "input_tokens": TOKENS_IN,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": TOKENS_OUT,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": TOKENS_IN + TOKENS_OUT,
            },
        }
    )


def computer_call(*actions, checks=()):
    number = next(_ids)
    call = {"type": "computer_call", "id": f"cu_{number}", "call_id": f"call_{number}"}
    return call | {"status": "completed", "actions": actions, "pending_safety_checks": checks}


def function_call(name, **arguments):
    number = next(_ids)
    call = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}"}
    return call | {"name": name, "arguments": json.dumps(arguments)}


def claude(*blocks, stop=None, **usage):
    calls = any(isinstance(block, dict) for block in blocks)
    return Answer(
        {
            "id": f"msg_{next(_ids)}",
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-6",
            "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks],
            "stop_reason": stop or ("tool_use" if calls else "end_turn"),
            "stop_sequence": None,
            "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, **usage},
        }
    )


def tool_use(name, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


def gemini(*parts, finish="STOP"):
    content = [{"text": part} if isinstance(part, str) else part for part in parts]
    return Answer(
        {
            "candidates": [
                {"content": {"role": "model", "parts": content}, "finishReason": finish}
            ],
            "usageMetadata": {
                "promptTokenCount": TOKENS_IN,
                "candidatesTokenCount": TOKENS_OUT,
                "totalTokenCount": TOKENS_IN + TOKENS_OUT,
            },
            "modelVersion": "gemini-3-flash-preview",
        }
    )


def gemini_call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2lnbmVk"}


def openai_error(status, message, code=None, **headers):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Answer({"error": error}, status, headers)


def anthropic_error(status, kind, message, **headers):
    return Answer({"type": "error", "error": {"type": kind, "message": message}}, status, headers)


def google_error(status, name, message, **details):
    listed = [{"@type": f"type.googleapis.com/google.rpc.{k}", **v} for k, v in details.items()]
    error = {"code": status, "message": message, "status": name, "details": listed}
    return Answer({"error": error}, status)


# A model of each provider, and how to make it say something.
SAYS = {
    "openai:gpt-4o": chat,
    "openai-responses:gpt-5.4": responses,
    "anthropic:claude-sonnet-4-6": claude,
    "google:gemini-3-flash-preview": gemini,
    "ollama:qwen2.5vl:7b": chat,
}
OPENAI, RESPONSES, ANTHROPIC, GOOGLE, OLLAMA = SAYS
