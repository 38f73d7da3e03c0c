"""A Hugging Face vision model that runs in this process."""

import functools
import io
import threading
from collections.abc import Sequence
from typing import Any

from PIL import Image
from pydantic_ai.usage import RequestUsage

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import Fault, ModelRefusedError
from deskwork.models.endpoint import request_timeout
from deskwork.models.model import Reply, Turn
from deskwork.models.prices import Tariff

MAX_NEW_TOKENS = 512

# Episodes take turns, since neither a tokenizer nor `generate` is safe in two threads at once.
_busy = threading.Lock()


class LocalModel:
    def __init__(self, name: str, options: AgentOptions) -> None:
        self._name = name
        self._tariff = Tariff.of(options)
        self._decoding: dict[str, Any] = {"max_new_tokens": options.max_tokens or MAX_NEW_TOKENS}
        self._decoding["do_sample"] = bool(options.temperature)
        if options.temperature:
            self._decoding["temperature"] = options.temperature

    def ask(self, system: str, turns: Sequence[Turn]) -> Reply:
        with _busy:
            processor, network = _load(self._name)
            try:
                return self._generate(processor, network, _chat(system, turns))
            except Exception as error:
                raise Fault("provider", f"local:{self._name} failed ({_gist(error)}).") from error

    def _generate(self, processor: Any, network: Any, chat: list[dict[str, Any]]) -> Reply:
        prompt = processor.apply_chat_template(
            chat,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs=_without_enlarging(processor, chat),
        ).to(network.device, network.dtype)
        length = prompt["input_ids"].shape[1]
        written = network.generate(**prompt, **self._decoding, max_time=request_timeout())
        written = written[0, length:].tolist()
        stops = network.generation_config.eos_token_id
        complete = written[-1] in (stops if isinstance(stops, list) else [stops])
        return Reply(
            processor.decode(written, skip_special_tokens=True).strip(),
            self._tariff.charge(RequestUsage(input_tokens=length, output_tokens=len(written))),
            "complete" if complete else "truncated",
        )


@functools.cache
def _load(name: str) -> tuple[Any, Any]:
    import torch
    import transformers

    device = torch.accelerator.current_accelerator(check_available=True)
    try:
        # Code that comes with a model is never run.
        processor = transformers.AutoProcessor.from_pretrained(name, trust_remote_code=False)
        network = transformers.AutoModelForImageTextToText.from_pretrained(
            name,
            trust_remote_code=False,
            # Most CPUs only emulate half precision, many times more slowly.
            dtype="auto" if device else torch.float32,
        )
        return processor, network.to(device or "cpu")
    except Exception as error:
        raise ModelRefusedError(
            f"Cannot load local:{name} ({_gist(error)}). Name a folder or a Hugging Face "
            "repository that holds an image-text-to-text model."
        ) from error


def _without_enlarging(processor: Any, chat: list[dict[str, Any]]) -> dict[str, Any]:
    """SmolVLM's family enlarges every picture into a dozen tiles, each of which takes seconds."""
    edges = [
        max(part["image"].size) for turn in chat for part in turn["content"] if "image" in part
    ]
    if not edges or not hasattr(processor.image_processor, "max_image_size"):
        return {}
    usual = processor.image_processor.size["longest_edge"]
    return {"size": {"longest_edge": min(max(edges), usual)}}


def _chat(system: str, turns: Sequence[Turn]) -> list[dict[str, Any]]:
    spoken = [("system", [system])] if system else []
    return [
        {"role": role, "content": [_content(part) for part in parts]}
        for role, parts in [*spoken, *((turn.role, turn.parts) for turn in turns)]
    ]


def _content(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image", "image": Image.open(io.BytesIO(part)).convert("RGB")}


def _gist(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
