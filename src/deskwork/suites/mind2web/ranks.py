"""The ranks that Mind2Web publishes as a pickle, read without running anything that it names."""

import pickle
import sys
from pathlib import Path
from typing import Any

from deskwork.core.errors import UsageError, headline
from deskwork.suites.mind2web.records import Answer

MAX_BYTES = 1 << 30


class Ranks:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError(f"it is over {MAX_BYTES >> 30} GB")
            with path.open("rb") as file:
                # For "ANNOTATION_ACTION", the rank of each node.
                self._steps: dict[str, dict[str, Any]] = dict(_PlainData(file).load()["ranks"])
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        except Exception as error:  # A damaged pickle can raise almost anything.
            why = headline(error)[:200]
            raise UsageError(
                f"{path} is not like Mind2Web's scores_all_data.pkl ({why})."
            ) from None

    def give(self, step: Answer) -> None:
        """A candidate that the ranker never saw comes last."""
        ranks = self._steps.get(step.joined_id)
        if not isinstance(ranks, dict) or not all(type(rank) is int for rank in ranks.values()):
            raise UsageError(f"{self._path} has no ranks for the step {step.joined_id}.")
        by_id = {str(node): rank for node, rank in ranks.items()}
        step.rank(lambda node: by_id.get(node, sys.maxsize))


class _NumberType:
    """Stands in for a NumPy dtype, such as "i8"."""

    def __init__(self, code: str, *_: object) -> None:
        self.is_whole = code[0] in "iu"

    def __setstate__(self, state: object) -> None: ...


class _PlainData(pickle.Unpickler):
    """Nothing is imported. The few names that such a file needs get harmless stand-ins."""

    def find_class(self, module: str, name: str) -> Any:
        match module.replace("._", "."), name:
            case ("collections", "defaultdict" | "OrderedDict") | (
                "builtins" | "__builtin__",
                "dict",
            ):
                return lambda *_: {}
            case "numpy", "dtype":
                return lambda *given: _NumberType(*given)
            case "numpy.core.multiarray", "scalar":  # Of these, only the ranks are needed.
                return lambda kind, raw: int.from_bytes(raw, "little") if kind.is_whole else None
            case "_codecs", "encode":
                return lambda text, _: str.encode(text, "latin-1")
        raise pickle.UnpicklingError(f"it wants to call {module}.{name}")
