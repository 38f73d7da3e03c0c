"""A small sentence-embedding model that runs on the processor."""

import functools
import logging
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from deskwork.core.text import well_formed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT = "Xenova/all-MiniLM-L6-v2"
# Eight-bit weights are a quarter of the size, and about twice as fast.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx")
MAX_TOKENS = 256
BATCH_TOKENS = 2048

_loading = threading.Lock()


class Embedder:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        self._tokenizer = Tokenizer.from_file(_model_file(name, ["tokenizer.json"]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Episodes run side by side, so idle threads must not spin.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(
            _model_file(name, WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {given.name for given in self._session.get_inputs()}
        self.width: int = self._session.get_outputs()[0].shape[-1]

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row of length 1 for each text, of which the first 256 tokens count."""
        import numpy as np

        tokens = [self._tokens(text) for text in texts]
        vectors = np.zeros((len(texts), self.width), np.float32)
        # Texts of like length go together, so that little is padding.
        waiting = sorted(range(len(texts)), key=lambda n: -len(tokens[n]))
        while waiting:
            longest = len(tokens[waiting[0]])
            batch = [n for n in waiting[: BATCH_TOKENS // longest] if len(tokens[n]) > longest / 2]
            del waiting[: len(batch)]
            ids, mask = np.zeros((2, len(batch), longest), np.int64)
            for row, n in enumerate(batch):
                ids[row, : len(tokens[n])], mask[row, : len(tokens[n])] = tokens[n], 1
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
            vectors[batch] = (states * mask[..., None]).sum(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _tokens(self, text: str) -> list[int]:
        whole = well_formed(text[: 12 * MAX_TOKENS])
        return list(self._tokenizer.encode(whole).ids)


def embedder() -> Embedder | None:
    """The model that DESKWORK_EMBEDDER names, or the default. None for "none", or on failure."""
    with _loading:
        return _load(os.environ.get("DESKWORK_EMBEDDER") or DEFAULT)


@functools.cache
def _load(name: str) -> Embedder | None:
    try:
        return None if name == "none" else Embedder(name)
    except Exception as error:  # The hub, the disk and onnxruntime each have errors of their own.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        logging.getLogger("deskwork").warning(
            f"The embedding model {name} cannot be had, so matching is by words alone ({cause})"
        )
        return None


def _model_file(name: str, choices: Sequence[str]) -> str:
    """The first of these files in a folder, else in the hub's cache, else on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(
            next((folder / f for f in choices if (folder / f).exists()), folder / choices[0])
        )
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    for file in choices:
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            return cached
    for file in choices[:-1]:
        try:
            return hf_hub_download(name, file)
        except EntryNotFoundError:
            continue
    return hf_hub_download(name, choices[-1])
