"""Reading a description: what is wanted, of which kind, where, and which of several."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from deskwork.locating import vocabulary as known
from deskwork.locating.typed import MARK, separate
from deskwork.locating.words import FILLER, Phrase, Word, join, phrase, split, words_of

MAX_WORDS = 60
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?<!\w)['‘]([^'’]+)['’](?!\w)")  # noqa: RUF001
_IDENTIFIER = re.compile(r"[_@]|\w\w\.[a-z]{2}")
_FIRST_MARK = 0xF0000
_OPENING = re.compile(r"\s*((?:in|on|at|under|from|within|inside|for|to)\b[^,]*),(.+)", re.I | re.S)


@dataclass
class Term:
    word: Word
    # Which quoted passage it is from, counting from 1.
    quote: int = 0
    # Whether it is part of a label, so that it is not read as grammar.
    literal: bool = False
    # Whether it is written as a name: with a capital, or as an identifier.
    proper: bool = False
    # "head" says what it is, "scope" and "anchor" say where, and "purpose" what for.
    part: str = "head"
    # Whether the description would mean as much without it.
    weak: bool = False


@dataclass
class Query:
    terms: list[Term]
    # What is to be typed or chosen.
    value: Phrase
    # "typing", "setting", "ticking", "choosing" or "".
    kind: str
    role_word: str | None = None
    anchor_role_word: str | None = None
    relation: str | None = None
    ordinal: int | None = None
    # As in "the second row", where a row may hold several things of a kind.
    counts_rows: bool = False
    # The verb of "delete this report": what the element must do, whatever it does it to.
    order: Term | None = None
    # The "report" of it, which is already at hand, so a link to reports is not what is wanted.
    at_hand: list[Term] = field(default_factory=list)
    sides: set[str] = field(default_factory=set)
    state: str | None = None
    in_dialog: bool = False

    @property
    def is_purpose(self) -> bool:
        """Whether it is a sentence in the user's own words, few of which may be on the screen."""
        is_exact = self.role_word or self.relation or any(t.quote or t.proper for t in self.terms)
        if is_exact or len(self.terms) < 3:
            return False
        return self.terms[0].word.text not in known.ARTICLES

    def strong(self, *parts: str) -> list[Term]:
        return [t for t in self.terms if not t.weak and (not parts or t.part in parts)]

    def first_quote(self) -> list[Term]:
        """The first quoted passage, if it says what the thing is."""
        quoted = [term for term in self.strong() if term.quote]
        return [term for term in quoted if term.quote == quoted[0].quote and term.part == "head"]

    def said(self, *parts: str) -> Phrase:
        return join(tuple(term.word for term in self.strong(*parts)))


def read_query(description: str, labels: Collection[str]) -> Query:
    """`labels` are the `run`s of the names on the screen. Inside one, "in" is only a word."""
    quotes: list[str] = []

    def hide(found: re.Match[str]) -> str:
        quotes.append("".join(filter(None, found.groups())))
        return chr(_FIRST_MARK + len(quotes) - 1)

    hidden = _QUOTED.sub(hide, re.sub(MARK, "", description)).strip()
    whole = _terms(hidden, quotes, labels)
    parts = separate(hidden)
    # A label such as "Set to default" is not an order to enter something.
    is_label = len(whole) > 2 and all(term.literal and not term.quote for term in whole[:3])
    target, kind = (hidden, "") if is_label else (parts.target, parts.kind)
    if opening := _OPENING.match(target):
        target = f"{opening[2]} {opening[1]}"
    value = re.sub(MARK, lambda mark: quotes[ord(mark[0]) - _FIRST_MARK], parts.value)
    terms = _terms(target, quotes, labels)
    query = Query(terms, phrase(value), kind or _kind(terms))
    _assign_parts(query)
    _read_owners(terms)
    query.order = None if kind else _order(terms, labels)
    _read_grammar(query)
    return query


def _terms(text: str, quotes: list[str], labels: Collection[str]) -> list[Term]:
    for two, one in known.COMPOUNDS.items():
        if phrase(two).run not in labels:
            text = re.sub(rf"\b{two.replace(' ', '[ -]')}\b", one, text, flags=re.IGNORECASE)
    pieces = list(_pieces(text, quotes))[:MAX_WORDS]
    words = words_of([piece[0] for piece in pieces])
    terms = [Term(w, q, bool(q), proper) for w, (_, q, proper) in zip(words, pieces, strict=True)]
    for start in range(len(terms)):
        for end in range(start + 2, min(start + 12, len(terms)) + 1):
            if f" {' '.join(word.stem for word in words[start:end])} " in labels:
                for term in terms[start:end]:
                    term.literal = True
    return terms


def _pieces(text: str, quotes: list[str]) -> Iterator[tuple[str, int, bool]]:
    for place, chunk in enumerate(re.findall(rf"{MARK}|[^\s\U000F0000-\U000FFFFD]+", text)):
        if re.match(MARK, chunk):
            number = ord(chunk) - _FIRST_MARK
            yield from ((word, number + 1, False) for word in split(quotes[number]))
        elif chunk not in ("I", "-", "?"):
            is_proper = (place > 0 and chunk[0].isupper()) or bool(_IDENTIFIER.search(chunk))
            yield from ((word, 0, is_proper) for word in split(chunk))


def _kind(terms: list[Term]) -> str:
    first = terms[0].word.text if terms and not terms[0].literal else ""
    if first in ("tick", "untick", "check", "uncheck", "toggle", "turn", "enable", "disable"):
        return "ticking"
    return "choosing" if first in ("select", "choose", "pick") else ""


def _assign_parts(query: Query) -> None:
    terms, part, begun, place = query.terms, "head", False, 0
    while place < len(terms):
        term, length = terms[place], 1
        text = "" if term.literal else term.word.text
        relation = _relation_at(terms, place) if begun and not query.relation else None
        if relation:
            query.relation, part, length = (
                known.RELATIONS[relation],
                "anchor",
                len(relation.split()),
            )
            for said in terms[place : place + length]:
                said.part, said.weak = "grammar", True
        else:
            if (part == "anchor" and text == "and") or (
                begun and text in known.SCOPE_OPENERS and (part != "anchor" or text != "of")
            ):  # As in "between Cut and Paste".
                part = "scope"
            elif begun and text in known.PURPOSE_OPENERS and part != "scope":
                part = "purpose"
            term.part = part
            opens = not begun and text in known.POINTING and not _follows_article(terms, place)
            term.weak = opens or (term.word.text in FILLER and not term.literal)
            begun |= not term.weak
        place += length


def _follows_article(terms: list[Term], place: int) -> bool:
    """In "the switch" and "the Open button" no order is given."""
    return place > 0 and terms[place - 1].word.text in known.ARTICLES


def _read_owners(terms: list[Term]) -> None:
    """In "Ada Byron's checkbox" the name says where."""
    for place, term in enumerate(terms[:-1]):
        if term.word.text == "s" and not term.literal:
            for owner in reversed(terms[:place]):
                if owner.weak or owner.quote or not (owner.proper or owner is terms[place - 1]):
                    break
                owner.part = "scope"


def _order(terms: list[Term], labels: Collection[str]) -> Term | None:
    if len(terms) < 2 or terms[0].weak or terms[0].quote:
        return None
    verb, following = terms[0].word, terms[1]
    text = following.word.text
    if text in known.ROLES or text in known.SCOPE_OPENERS or following.part == "grammar":
        return None  # "Edit button" and "Edit in the row" only name a label.
    # A verb that is not in the word list is known by its button, as in "retire Ada Byron".
    has_object = not following.literal or not terms[0].literal
    has_object &= following.proper or text in ("the", "this")
    return terms[0] if verb.is_action or (has_object and f" {verb.stem} " in labels) else None


def _relation_at(terms: list[Term], place: int) -> str | None:
    free = " ".join("|" if term.literal else term.word.text for term in terms[place : place + 5])
    return next((words for words in known.RELATIONS if free.startswith(f"{words} ")), None)


def _read_grammar(query: Query) -> None:
    texts = [term.word.text for term in query.terms]
    for place, (term, text) in enumerate(zip(query.terms, texts, strict=True)):
        if term.quote or term.part == "grammar":
            continue
        if text in known.ROLES and term.part == "head" and not term.weak:
            query.role_word = text
        elif text in known.ROLES and term.part == "anchor":
            query.anchor_role_word = text
        if term.literal:
            continue
        following = texts[place + 1 : place + 4]
        if text in known.ORDINALS and not term.proper and following:
            counted = known.ORDINALS[text]
            backwards = counted >= 0 and bool({"last", "bottom", "end"} & {*following})
            if query.ordinal is None:
                query.ordinal = -counted - 1 if backwards else counted
                query.counts_rows = term.part != "head" and "row" in following[:2]
        elif text in known.SIDES and not term.proper and "arrow" not in following[:1]:
            query.sides.add(known.SIDES[text])
        elif text in known.STATES and term.part == "head" and not term.proper and place:
            # In "delete the selected rows" it is the rows that are selected.
            query.state = None if query.order else known.STATES[text]
        elif text in known.DIALOGS and term.part != "head":
            query.in_dialog = True
        elif query.order and place == 2 and texts[1] in ("this", "these"):
            query.at_hand.append(term)
        elif term.part == "anchor" and following[:1] == ["icon"]:
            continue  # In "beside the link icon", "link" is a name.
        elif text not in known.ROLES and (text not in known.INCIDENTAL or term.proper):
            continue
        term.weak = True
    if not query.strong("head"):  # As in "the button that saves".
        for term in query.terms:
            term.part = "head" if term.part == "purpose" else term.part
