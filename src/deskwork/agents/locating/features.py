"""The measures by which an element fits a description. None of them knows any application."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from deskwork.agents.locating import vocabulary as known
from deskwork.agents.locating.evidence import MAX_MENTIONS, Evidence, covered
from deskwork.agents.locating.layout import Array, Pairs, reading_order
from deskwork.agents.locating.wish import Wish
from deskwork.agents.locating.words import Phrase, holds, join, label, phrase
from deskwork.core.observation import Element

Features = dict[str, Array]

_SUITED = {
    "typing": known.FIELDS | {"terminal", "sheetcell"},
    "setting": known.FIELDS | known.LISTS | {"slider"},
    "ticking": known.TICKS | {"radio"},
    "choosing": known.CHOICES | known.LISTS | known.TICKS,
}
_PLAIN = known.MENU_ITEMS | {"button", "link", "tab", "option"}


def measure(found: Evidence) -> Features:
    features = _by_name(found) | _by_head(found) | _by_scope(found) | _by_value(found)
    features |= _by_kind(found) | _by_place(found)
    return features | _among_others(found, features)


def _each(found: Evidence, rate: Callable[[Element], object]) -> Array:
    return np.array([rate(element) for element in found.elements], float)


def _by_name(found: Evidence) -> Features:
    """How much of each name is said."""
    wish, everything = found.wish, found.everything
    said, core = wish.said(), wish.said("head")
    quoted = join(tuple(term.word for term in wish.first_quote()))

    def each(rate: Callable[[Phrase], object]) -> Array:
        return np.array([bool(name.words) and rate(name) for name in found.names], float)

    is_said, length = each(lambda n: covered(n, said)), each(lambda n: np.log1p(len(n.words)))
    spelt = " ".join(["", *(word.text for word in everything.words), ""])
    return {
        "name is said": is_said,
        "name is said at all": each(lambda name: covered(name, everything)),
        "name is in head": each(lambda name: covered(name, core)),
        "name and head agree": is_said * found.share(found.own, wish.strong("head")),
        "name is head": each(lambda name: name.run == core.run),
        "name is quoted": each(lambda name: name.run == quoted.run),
        "name starts with head": each(lambda name: name.run.startswith(core.run)),
        "name in a run": each(lambda name: name.run in everything.run) * length,
        "name is spelt": each(lambda n: f" {' '.join(w.text for w in n.words)} " in spelt),
        "name length": length / 2,
        "another verb": each(lambda n: n.words[0].is_action and not holds(everything, n.words[0])),
    }


def _by_head(found: Evidence) -> Features:
    """Where the words for the thing itself are found."""
    wish, own = found.wish, found.own
    head, every = wish.strong("head"), wish.strong()
    free = [t for t in head if not t.quote and (t is head[0] or not t.literal)]
    verb = [term for term in free if term.word.is_action][:1]
    objects = [term for term in every if verb and term is not verb[0]]
    weak = [term for term in wish.terms if term.weak and len(term.word.text) > 3]
    options = [phrase(" ".join(element.options[:50]), 200) for element in found.elements]
    has_verb, in_row = found.most(own, verb), np.maximum(found.row, found.line)
    # In "delete the March report", a button's name has the verb and its row has the rest.
    with_row = has_verb * found.share(np.maximum(own, in_row), head)
    return {
        "head in name": np.maximum(found.share(own, head), with_row),
        "head spelt in name": found.share((found.name > 0.9).astype(float), head),
        "all of head in name": found.least(own, head) * bool(head),
        "some of head in name": found.most(own, head),
        "head in label": found.share(found.label, head),
        "head in value": found.share(found.value, head),
        "head in options": found.share(found.table(options), head),
        "head around": found.share(np.maximum(found.around - own, 0), head),
        "head over it": found.share(found.column, head) * found.share(in_row, wish.strong("scope")),
        "rest of head in row": found.most(own, head) * found.share((in_row - own).clip(0), head),
        "head nowhere in it": (found.most(own + found.value, head) == 0) * float(bool(head)),
        "verb in name": has_verb,
        "verb not in name": (has_verb == 0) * float(bool(verb)),
        "verb in name, object in row": has_verb * found.share(in_row, objects),
        "verb beside it": (has_verb == 0) * found.most(found.line, verb),
        "purpose in name": found.share(own, wish.strong("purpose")),
        "purpose in row": found.share(in_row, wish.strong("purpose")),
        "weak word in name": found.most(found.name, weak),
    }


def _by_scope(found: Evidence) -> Features:
    """Where the words for its surroundings are found, and which words are found nowhere."""
    wish, anywhere = found.wish, np.maximum(found.own, found.around)
    head, where, every = wish.strong("head"), wish.strong("scope", "anchor"), wish.strong()
    proper = [term for term in every if term.proper or term.word.text[0].isdigit()]
    in_name, held = found.share(found.own, wish.strong("scope")), found.own + found.value
    firmly = np.maximum.reduce([found.own, found.row, found.line, found.section, found.dialog])
    return {
        "scope in name": in_name,
        "scope in name, no head": in_name * (not head),
        "scope in name, head not": in_name * (found.most(held, head) == 0) * bool(head),
        "scope in row": found.share(found.row, where),
        "scope in section": found.share(np.maximum(found.section, found.dialog), where),
        "scope on line": found.share(found.line, where),
        "scope in column": found.share(found.column, where),
        "scope is heading": found.share(found.heading, where),
        "scope near": found.share(found.near, where),
        "scope holds it": found.share(firmly, where),
        "scope lacking": (1 - found.share(anywhere, where)) * bool(where),
        "part of scope lacking": 1 - found.least(anywhere, where),
        "words lacking": (1 - found.share(anywhere, every)) * bool(every),
        "proper word lacking": 1 - found.least(anywhere, proper),
        "proper scope lacking": 1 - found.least(anywhere, [t for t in proper if t.part != "head"]),
        "quote lacking": 1 - found.least(anywhere, [term for term in every if term.quote]),
        "quoted name lacking": 1 - found.least(held, wish.first_quote()),
    }


def _by_value(found: Evidence) -> Features:
    """Whether it offers what is to be chosen."""
    wish = found.wish
    value = wish.value.content or wish.said("head").words

    def has_value(text: str) -> bool:
        return bool(value) and all(holds(label(text), word) > 0.9 for word in value)

    is_list = _each(found, lambda e: wish.kind == "choosing" and e.role in known.LISTS)
    is_choice = _each(found, lambda e: wish.kind == "setting" and e.role in known.CHOICES)
    return {
        "value is an option": _each(found, lambda e: any(map(has_value, e.options[:300]))),
        "value is its name": is_choice * _each(found, lambda e: has_value(e.name)),
        "list that is named": is_list * found.share(found.own, wish.strong("scope", "anchor")),
    }


def _by_kind(found: Evidence) -> Features:
    wish = found.wish
    exact, loose = known.ROLES.get(wish.role_word or "", (frozenset(), frozenset()))
    suited, is_bare = _SUITED.get(wish.kind, frozenset()), not wish.strong("head")
    of_role = _each(found, lambda e: e.role in exact)
    is_suited = _each(found, lambda e: e.role in suited)
    return {
        "of the role": of_role,
        "of the role, no head": of_role * is_bare,
        "of a like role": _each(found, lambda e: e.role in loose - exact),
        "of another role": _each(found, lambda e: bool(exact) and e.role not in exact | loose),
        "looks like an icon": _each(
            found, lambda e: wish.role_word == "icon" and e.box.width < 1.8 * e.box.height < 100
        ),
        "suits the action": is_suited,
        "suits the action, no head": is_suited * is_bare,
        "takes no text": (1 - is_suited) * (wish.kind == "typing"),
        "takes no setting": (1 - is_suited) * (wish.kind == "setting"),
        "is a field unasked": _each(found, lambda e: e.role in known.FIELDS - exact - suited),
        "is a plain control": _each(found, lambda e: e.role in _PLAIN),
        "is a button": _each(found, lambda e: e.role == "button"),
        "is a container": _each(found, lambda e: e.role in known.CONTAINERS),
        "is disabled": _each(found, lambda e: not e.enabled),
        "is current": _each(found, lambda e: bool({"current", "selected"} & {*e.states})),
        "is focused": _each(found, lambda e: "focused" in e.states) * is_suited,
        "in another state": _each(found, lambda e: not _in_state(e, wish.state)),
        "any": np.ones(len(found.elements)),
    }


def _in_state(element: Element, state: str | None) -> bool:
    has = {*element.states, *["value"] * bool(element.value)}
    return not state or (state.lstrip("-") in has) != state.startswith("-")


def _by_place(found: Evidence) -> Features:
    wish = found.wish
    x, y = np.array([element.box.center for element in found.elements]).T
    x, y = x / max(x.max(), 1), y / max(y.max(), 1)
    toward = {"left": 1 - x, "right": x, "top": 1 - y, "bottom": y}
    in_dialog = _each(found, lambda e: "dialog" in e.context)
    # The page's elements have no window. Those of the browser around it do.
    native = _each(found, lambda e: "window" in e.context and e.role != "terminal")
    related, is_anchor = _related(found)
    return {
        "on that side": sum((toward[side] - 0.5 for side in wish.sides), np.zeros(len(x))),
        "in a dialog": in_dialog,
        "outside the dialog": (1 - in_dialog) * wish.in_dialog * in_dialog.max(),
        "around the page": native * (native.min() == 0) * (1 - in_dialog),
        "early": 1 - y,
        "related": related,
        "unrelated": (related < 0.03) * float(bool(wish.relation)),
        "is the anchor": is_anchor,
    }


def _related(found: Evidence) -> tuple[Array, Array]:
    """How well each element stands to the thing that it is said to be beside, and which is that."""
    wish, count = found.wish, len(found.elements)
    terms = wish.strong("anchor")
    roles = known.ROLES.get(wish.anchor_role_word or "", (frozenset(),))[0]
    if wish.relation and not terms:  # As in "beside the text field".
        is_anchor = _each(found, lambda e: e.role in roles)
        boxes = [element.box for element in found.elements]
        pairs = Pairs(boxes, [e.box for e in found.elements if e.role in roles][:MAX_MENTIONS])
        return pairs.related(wish.relation).max(axis=1, initial=0) * (1 - is_anchor), is_anchor
    if not wish.relation or not found.mentions:
        return np.zeros(count), np.zeros(count)
    fit = found.share(found.mention_words, terms) * (0.6 + 0.4 * found.wholeness)
    fit *= [1.2 if n < count and found.elements[n].role in roles else 1 for n in found.mentions]
    anchors = (fit > 0.3) & (fit >= 0.93 * fit.max())
    related = (found.pairs.related(wish.relation) * ~found.itself * anchors).max(axis=1)
    return related, 1.0 * (found.itself * anchors).any(axis=1)


def _among_others(found: Evidence, features: Features) -> Features:
    """What depends on an element's rivals: being the nearest, the best named, or the third."""
    named, fits = features["head in name"], features["of another role"] == 0
    rivals = fits & (named >= (named * fits).max() - 0.15) & (features["is the anchor"] == 0)
    if (rivals & (features["of the role"] > 0) & (features["related"] > 0.1)).any():
        rivals &= features["of the role"] > 0
    related, lacking = features["related"] * rivals, features["scope lacking"]
    has_scope = bool(found.wish.strong("scope", "anchor"))
    counted = _counted(found.wish, found.elements, features)
    return {
        "nearest": (related / max(related.max(), 0.05)) ** 4,
        "worse named": named.max() - named,
        "best placed": (lacking <= lacking[rivals].min(initial=1) + 0.01)
        * 1.0
        * rivals
        * has_scope,
        "is that one": counted,
        "is not that one": (1 - counted) * (found.wish.ordinal is not None),
    }


def _counted(wish: Wish, elements: Sequence[Element], features: Features) -> Array:
    """Whether each element has the wanted place among those that fit as well as it does."""
    counted = np.zeros(len(elements))
    if wish.ordinal is None:
        return counted
    held = features["scope holds it"] * (not wish.relation)
    groups = defaultdict(list)
    for n in reading_order([element.box for element in elements]):
        alike = (
            elements[n].role.replace("spinbutton", "textbox"),
            round(2 * features["head in name"][n]),
            features["unrelated"][n],
            features["around the page"][n],
            features["in a dialog"][n],
            features["in another state"][n],
        )
        if held[n] >= 0.8 * held.max():
            groups[alike].append(n)
    for members in groups.values():
        if -len(members) <= wish.ordinal < len(members):
            counted[members[wish.ordinal]] = 1
    return counted
