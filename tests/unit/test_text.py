"""Text that UTF-8 cannot hold."""

import json

from hypothesis import given
from hypothesis import strategies as st

from deskwork.core.text import parse_json


@given(st.lists(st.sampled_from(["a", "é", "😀", "\\", "\\ud83d", '"', "\ud83d "])).map("".join))
def test_only_lone_surrogates_change(text):
    mended = text.replace("\ud83d", "?")
    assert parse_json(json.dumps({text: [text, 1.5]})) == {mended: [mended, 1.5]}
