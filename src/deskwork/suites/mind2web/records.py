"""One step of Mind2Web, as either data set stores it."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

# Both papers offer a model the ranker's best 50, and count a target outside them as missed.
TOP_K = 50


def _decoded(value: object) -> object:
    """Multimodal-Mind2Web holds as JSON text what Mind2Web holds as objects."""
    return json.loads(value) if isinstance(value, str) else value


def _id_text(value: object) -> object:
    """Tools write the id "17" also as 17, and in a column with gaps as 17.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.strip() if isinstance(value, str) else value


Id = Annotated[str, BeforeValidator(_id_text)]


class Fields(BaseModel):
    """Numbers are taken for text, and a null for a field that is left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class Operation(Fields):
    op: str
    value: str = ""

    @field_validator("op")
    @classmethod
    def _as_scored(cls, op: str) -> str:
        op = op.strip().upper()
        return "CLICK" if op in ("HOVER", "ENTER", "PRESS ENTER") else op

    def __str__(self) -> str:
        return self.op if self.op == "CLICK" else f"{self.op} {self.value}".strip()


class Candidate(Fields):
    backend_node_id: Id
    tag: str = ""
    # Decoded only when the step is shown, since a page has hundreds.
    attributes: str | dict[str, Any] = "{}"
    rank: int | None = None

    def is_within(self, top_k: int) -> bool:
        return self.rank is None or self.rank < top_k


Candidates = Annotated[
    list[Annotated[Candidate, BeforeValidator(_decoded)]], BeforeValidator(_decoded)
]


class Answer(Fields):
    """As much of a step as scoring needs."""

    annotation_id: Id = Field(min_length=1)
    action_uid: Id = Field(min_length=1)
    operation: Annotated[Operation, BeforeValidator(_decoded)]
    pos_candidates: Candidates

    @property
    def joined_id(self) -> str:
        """How Mind2Web's own files of ranks and predictions name the step."""
        return f"{self.annotation_id}_{self.action_uid}"

    def rank(self, rank_of: Callable[[str], int]) -> None:
        for candidate in self.pos_candidates:
            candidate.rank = rank_of(candidate.backend_node_id)


class Record(Answer):
    """A step as an agent is run on it. `raw_html` is never read: it marks the target."""

    confirmed_task: str
    website: str = ""
    cleaned_html: str
    neg_candidates: Candidates
    action_reprs: Annotated[list[str], BeforeValidator(_decoded)] = []
    target_action_index: int | None = Field(default=None, ge=0)
    # SeeAct's own files have this in place of the two above.
    previous_actions: list[str] | None = None
    screenshot: bytes = Field(default=b"", exclude=True)

    @field_validator("screenshot", mode="before")
    @classmethod
    def _picture_bytes(cls, given: object) -> bytes:
        """A picture that is only named is left out: a data file may not choose what is read."""
        content = given.get("bytes") if isinstance(given, dict) else given
        return content if isinstance(content, bytes) else b""

    @model_validator(mode="after")
    def _cut_as_ranked(self) -> Self:
        self._keep_the_best()
        return self

    def rank(self, rank_of: Callable[[str], int]) -> None:
        for candidate in (*self.pos_candidates, *self.neg_candidates):
            candidate.rank = rank_of(candidate.backend_node_id)
        self._keep_the_best()

    def _keep_the_best(self) -> None:
        self.pos_candidates = [each for each in self.pos_candidates if each.is_within(TOP_K)]
        self.neg_candidates = [each for each in self.neg_candidates if each.is_within(TOP_K)]

    def history(self, place: int) -> tuple[str, ...]:
        """The actions before this one, which stands at `place` among its task's records."""
        if self.previous_actions is not None:
            return tuple(self.previous_actions)
        index = place if self.target_action_index is None else self.target_action_index
        return tuple(self.action_reprs[:index])
