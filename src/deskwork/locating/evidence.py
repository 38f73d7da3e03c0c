"""Where each word of a description is found: in an element, in its context, or near it."""

from collections.abc import Sequence

import numpy as np

from deskwork.core.observation import Element, Text
from deskwork.locating import vocabulary as known
from deskwork.locating.layout import Array, Pairs
from deskwork.locating.query import Query, Term
from deskwork.locating.words import Phrase, holds, join, label, phrase

_LABELLED = known.FIELDS | known.TICKS | known.LISTS | {"radio", "slider"}
# Of the places that hold a description's words, how many are compared with every element.
MAX_MENTIONS = 400


class Evidence:
    """Each table has a row for each element and a column for each term, from 0 to 1."""

    def __init__(self, query: Query, elements: Sequence[Element], texts: Sequence[Text]) -> None:
        self.query, self.elements = query, elements
        self._rows: dict[int, list[float]] = {}
        self._kept: list[Phrase] = []
        self.everything = join(tuple(term.word for term in query.terms))
        self.names = [label(element.name) for element in elements]
        self.name = self.table(self.names)
        self.value = self.table([phrase(element.value or "", 200) for element in elements])
        self.row, self.section, self.dialog, self.window, given_label = (
            self.table([phrase(element.context.get(kind, "")) for element in elements])
            for kind in ("row", "section", "dialog", "window", "label")
        )

        # A mention is any text or element that holds one of the words.
        shown = [phrase(f"{e.name} {(e.value or '')[:80]}") if e.value else name
                 for e, name in zip(elements, self.names, strict=True)]  # fmt: skip
        shown += [phrase(text.text) for text in texts]
        boxes = [*(element.box for element in elements), *(text.box for text in texts)]
        found = self.table(shown)
        telling = found[:, [not term.weak for term in query.terms]].sum(axis=1)
        is_small = np.array([box.height < 150 for box in boxes])
        picked = np.argsort(-telling * is_small, kind="stable")[:MAX_MENTIONS]
        self.mentions = [int(n) for n in picked if telling[n] and is_small[n]]
        self.mention_words = found[self.mentions]
        # "Order 1" mentions an order better than "Order 1 (old copy)" does.
        titles = self.names + shown[len(elements) :]
        self.wholeness = np.array(
            [max(covered(s[n], self.everything) for s in (shown, titles)) for n in self.mentions]
        )
        self.pairs = Pairs(boxes[: len(elements)], [boxes[n] for n in self.mentions])
        self.itself = np.arange(len(elements))[:, None] == np.array(self.mentions)[None, :]

        self.line = self._around(self.pairs.same_line())
        self.column = self._around(self.pairs.same_column())
        self.heading = self._around(self.pairs.under_heading())
        self.near = self._around(self.pairs.near())
        self.label = np.maximum(given_label, self._label_by_place())
        is_cell = np.array([element.role.endswith("cell") for element in elements])[:, None]
        heads = np.array([n >= len(is_cell) or not is_cell[n, 0] for n in self.mentions], bool)
        # A cell's label is the heading of its column.
        self.label = np.maximum(
            self.label, self._around(self.pairs.same_column() * is_cell * heads)
        )
        self.own = np.maximum(self.name, 0.95 * self.label)
        self.around = np.maximum.reduce(
            [
                self.row,
                0.95 * np.maximum(self.line, self.near),
                0.9 * np.maximum.reduce([self.section, self.dialog, self.value]),
                0.75 * np.maximum(self.column, self.heading),
                0.5 * self.window,
            ]
        )
        # A word that is all over the screen tells little.
        spread = np.log(2 + len(shown) / (1 + (found > 0.9).sum(axis=0)))
        self._weight = np.minimum(spread, 4.0)

    def table(self, phrases: Sequence[Phrase]) -> Array:
        for said in phrases:
            if id(said) not in self._rows:
                self._kept.append(said)  # So that its id stays its own.
                self._rows[id(said)] = [_has(said, term) for term in self.query.terms]
        rows = [self._rows[id(said)] for said in phrases]
        return np.array(rows, float).reshape(len(phrases), len(self.query.terms))

    def share(self, table: Array, terms: Sequence[Term]) -> Array:
        """How much of these terms each row has."""
        weight = self._weight * self._among(terms)
        return np.asarray(table @ weight / (weight.sum() or 1))

    def least(self, table: Array, terms: Sequence[Term]) -> Array:
        return np.asarray(table[:, self._among(terms)].min(axis=1, initial=1))

    def most(self, table: Array, terms: Sequence[Term]) -> Array:
        return np.asarray(table[:, self._among(terms)].max(axis=1, initial=0))

    def _among(self, terms: Sequence[Term]) -> "np.typing.NDArray[np.bool_]":
        return np.array([any(term is other for other in terms) for term in self.query.terms], bool)

    def _around(self, closeness: Array) -> Array:
        fit = closeness * ~self.itself * (0.7 + 0.3 * self.wholeness)
        return np.asarray((fit[:, :, None] * self.mention_words[None]).max(axis=1, initial=0))

    def _label_by_place(self) -> Array:
        is_tick = np.array([e.role in known.TICKS | {"radio"} for e in self.elements])[:, None]
        takes = np.array([e.role in _LABELLED or not e.name for e in self.elements])[:, None]
        place = np.where(
            is_tick, self.pairs.labelled(from_right=True), self.pairs.labelled(from_right=False)
        )
        count = len(self.elements)
        can_label = [n >= count or self.elements[n].role not in _LABELLED for n in self.mentions]
        is_field = np.array([e.role in known.FIELDS for e in self.elements])[:, None]
        is_button = [n < count and self.elements[n].role == "button" for n in self.mentions]
        by_button = 0.8 * self.pairs.ended() * is_field * np.array(is_button, bool)
        return self._around(np.maximum(place * takes * np.array(can_label, bool), by_button))


def _has(said: Phrase, term: Term) -> float:
    """A quoted word has no synonyms."""
    surely = holds(said, term.word)
    return 0 if term.quote and surely < 0.9 else surely


def covered(name: Phrase, by: Phrase) -> float:
    """How much of a name is said."""
    return sum(holds(by, word) for word in name.content) / len(name.content) if name.words else 0.0
