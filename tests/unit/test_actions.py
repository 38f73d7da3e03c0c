import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box, Element
from deskwork.core.action_help import action_help
from deskwork.core.actions import ACTIONS, Click, Done, Drag, Target, action_json, parse_action
from deskwork.core.errors import ActionError
from deskwork.screen.keys import parse_chord

FIELDS = sorted({name for kind in ACTIONS.values() for name in kind.model_fields} - {"type"})
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=4,
)
near_actions = st.builds(
    lambda kind, fields: {"type": kind, **fields},
    st.sampled_from(sorted(ACTIONS)),
    st.dictionaries(st.sampled_from(FIELDS), values, max_size=2),
)


@given(near_actions | values)
def test_anything_is_an_action_that_survives_json_or_an_action_error(given):
    try:
        action = parse_action(given)
    except ActionError as error:
        assert str(error)
    else:
        assert parse_action(json.dumps(action_json(action), allow_nan=False)) == action


@pytest.mark.parametrize(
    ("given", "action"),
    [
        ('{"type": "click", "element": "7"}', Click(element=7)),
        ({"type": "click", "element": Element(7, "link", "", Box(0, 0, 1, 1))}, Click(element=7)),
        ({"type": "done", "answer": 42}, Done(answer="42")),
        (
            {"type": "drag", "source": 3, "target": {"x": 1, "y": 2}},
            Drag(source=Target(element=3), target=Target(x=1, y=2)),
        ),
    ],
)
def test_the_forms_that_agents_write_are_read(given, action):
    assert parse_action(given) == action


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"type": "click", "x": 1}, "both x and y"),
        ({"type": "click", "element": 1, "x": 1, "y": 1}, "not both"),
        ({"type": "click", "element": True}, "element"),
        ({"type": "click", "x": float("nan"), "y": 1}, "x:"),
        ({"type": "type", "txt": "a"}, "txt: no such field"),
        ({"type": "type", "text": "a" * 300_000}, "200000"),
        ({"type": "wait", "seconds": 1e9}, "60"),
        ({"type": "click", "element": 10**5000}, "element:"),
        ({"type": "click", "x": 10**5000, "y": 1}, "x:"),
        ({"type": "switch_tab", "index": 10**30}, "index:"),
        ({"type": "done", "answer": [float("nan")]}, "answer:"),
        ({"type": "done", "answer": 10**5000}, "answer:"),
    ],
)
def test_a_wrong_field_is_named(given, said):
    with pytest.raises(ActionError, match=said):
        parse_action(given)


@pytest.mark.parametrize("kind", ACTIONS.values())
def test_the_help_has_a_working_example_and_names_every_field(kind):
    line = action_help([kind])
    example, _ = json.JSONDecoder().raw_decode(line.replace("TARGET", '"element": 1'))
    assert type(parse_action(example)) is kind and kind.__doc__
    assert all(f'"{name}"' in line for name in kind.model_fields.keys() - {"element", "x", "y"})


@pytest.mark.parametrize(
    ("keys", "chord"),
    [
        ("ctrl+s", ["Control", "s"]),
        ("Ctrl + Shift + P", ["Control", "Shift", "p"]),
        ("ctrl++", ["Control", "+"]),
        ("Page Down", ["PageDown"]),
        ("+", ["+"]),
        ("A", ["A"]),
        ("space", [" "]),
        ("F5", ["F5"]),
        ("Control_R+Prior", ["Control", "PageUp"]),
        ("capslock", ["CapsLock"]),
        ("underscore", ["_"]),
    ],
)
def test_chords(keys, chord):
    assert parse_chord(keys) == chord


@given(st.text("ctrl+ aS\n", min_size=1, max_size=8))
def test_any_keys_give_a_chord_or_an_action_error(keys):
    try:
        assert all(parse_chord(keys))
    except ActionError as error:
        assert "Nearest" in str(error)
