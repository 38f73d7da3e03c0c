"""What providers do with a request by their documentation, for a loopback server to enforce."""

import base64
import hashlib
import io
import json
import math
import re

from models.wire import anthropic_error, claude
from PIL import Image


def pictures_in(request):
    found = re.findall(r'[",](/9j/[\w+/=]{100,})"', request.text)
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in found]


def by_patches(side, most, edge):
    def seen(size):
        width, height = size
        for long in range(min(max(size), edge), 0, -1):
            fitted = round(width * long / max(size)), round(height * long / max(size))
            if math.ceil(fitted[0] / side) * math.ceil(fitted[1] / side) <= most:
                return fitted
        raise AssertionError

    return seen


def by_tiles(size):
    scale = min(1, 2048 / max(size), 768 / min(size))
    return round(size[0] * scale), round(size[1] * scale)


def by_qwens_grid(most):
    def seen(size):
        rounded = [round(side / 28) for side in size]
        if math.prod(rounded) > most:
            rounded = [int(side / math.sqrt(math.prod(size) / most)) for side in size]
        return rounded[0] * 28, rounded[1] * 28

    return seen


class BoundThinking:
    """Claude 5.5: a thinking block is valid only after exactly what it was written after."""

    def __init__(self, *blocks):
        self.blocks = blocks
        # For each request, how many valid thinking blocks it held.
        self.kept = []

    def __call__(self, request):
        body = _without_cache_marks(request.body)
        kept = 0
        for number, message in enumerate(body["messages"]):
            for block in (each for each in message["content"] if each["type"] == "thinking"):
                if block["signature"] != _signature(body, number):
                    return anthropic_error(400, "invalid_request_error", "Invalid signature")
                kept += 1
        self.kept.append(kept)
        signature = _signature(body, len(body["messages"]))
        thinking = {"type": "thinking", "thinking": "Hmm.", "signature": signature}
        return claude(thinking, *(block() for block in self.blocks))


def _signature(body, messages):
    before = [body.get("system"), body.get("tools"), body["messages"][:messages]]
    return hashlib.sha256(json.dumps(before).encode()).hexdigest()


def _without_cache_marks(value):
    if isinstance(value, dict):
        return {k: _without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return [*map(_without_cache_marks, value)] if isinstance(value, list) else value


class ClaudesCache:
    """Counts a request's tokens as Anthropic's prompt cache bills them.

    What ends at a marked block is written. The longest written prefix that ends at most twenty
    blocks before a mark is read. Text is taken at four characters to a token.
    """

    LOOK_BACK, LEAST_TOKENS = 20, 1024

    def __init__(self):
        self._written = set()

    def usage(self, body):
        system = body.get("system", [])
        blocks = [*body.get("tools", []), *_blocks(system)]
        blocks += [block for message in body["messages"] for block in _blocks(message["content"])]
        marks = [at for at, block in enumerate(blocks) if "cache_control" in block]
        marks += [len(blocks) - 1] * ("cache_control" in body)
        assert len(marks) <= 4
        prefixes, digest, total = [], hashlib.sha256(), 0
        for block in _without_cache_marks(blocks):
            digest.update(json.dumps(block, sort_keys=True).encode())
            prefixes.append((digest.hexdigest(), total := total + _tokens(block)))
        near = [each for at in marks for each in prefixes[max(0, at - self.LOOK_BACK) : at + 1]]
        read = max((tokens for key, tokens in near if key in self._written), default=0)
        kept = [prefixes[at] for at in marks if prefixes[at][1] >= self.LEAST_TOKENS]
        self._written |= {key for key, _ in kept}
        written = max([read, *(tokens for _, tokens in kept)]) - read
        return {
            "input_tokens": total - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
        }


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _tokens(block):
    if block.get("type") == "image":
        size = Image.open(io.BytesIO(base64.b64decode(block["source"]["data"]))).size
        return math.prod(math.ceil(side / 28) for side in by_patches(28, 1568, 1568)(size))
    if block.get("type") == "tool_result":
        return 10 + sum(map(_tokens, _blocks(block["content"])))
    return math.ceil(len(block.get("text") or json.dumps(block)) / 4)
