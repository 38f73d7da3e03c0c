"""Pure rules: comparing rows, covering boxes, laying blame and naming remedies."""

import re
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import Box
from deskwork.apps.tables import from_csv, same_rows, to_csv
from deskwork.envs.desktop.blame import agent_ended_it
from deskwork.sandbox.machine import remedy
from deskwork.screen.desktop.windows import largest_part

ROWS = [{"city": "Oslo", "total": 5}, {"city": "Rome", "total": 0.3}]
boxes = st.builds(Box, *[st.integers(0, 40)] * 2, *[st.integers(4, 40)] * 2)


@pytest.mark.parametrize(
    ("found", "same"),
    [
        ([{"Total": "0.30", "city": "Rome"}, {"city": "Oslo", "total": "5.0"}], True),
        ([ROWS[0], {"city": "Rome", "total": 0.1 + 0.2}], True),
        ([*ROWS, ROWS[0]], False),
        (ROWS[:1], False),
        ([ROWS[0], {"city": "rome", "total": 0.3}], False),
        ([ROWS[0], {"city": "Rome", "total": "1e999999"}], False),
        ([row | {"index": 0} for row in ROWS], False),
        (None, False),
    ],
)
def test_rows_are_compared_by_meaning(found, same):
    assert same_rows("rows", expected=ROWS, found=found).passed == same


@given(st.lists(st.fixed_dictionaries({"a": st.text('x1,"\n é'), "b": st.integers()}), min_size=1))
def test_rows_survive_csv(rows):
    assert same_rows("rows", expected=rows, found=from_csv(to_csv(rows))).passed


@given(boxes, st.lists(boxes, max_size=4))
def test_the_visible_part_is_inside_the_box_and_under_nothing(box, covers):
    part = largest_part(box, covers)
    if not any(box.overlap(cover) for cover in covers):
        assert part == box
    elif part:
        assert box.overlap(part) == part
        assert not any(part.overlap(cover) for cover in covers)


@pytest.mark.parametrize(
    ("status", "used", "blamed"),
    [
        (-signal.SIGKILL, {"python"}, True),
        (-signal.SIGSEGV, {"python"}, True),
        (-signal.SIGTERM, {"type"}, True),
        (0, {"click"}, True),
        (-signal.SIGKILL, {"click"}, False),
        (-signal.SIGSEGV, {"click", "type"}, True),
        (-signal.SIGSEGV, {"click"}, False),
        (1, {"click"}, False),
        (0, {"wait"}, False),
    ],
)
def test_blame(status, used, blamed):
    assert agent_ended_it(status, used) == blamed


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", "1", "AppArmor.*sysctl -w kernel.appar"),
        ("kernel/unprivileged_userns_clone", "0", "sysctl -w kernel.unprivileged_userns_clone=1"),
        ("kernel/unprivileged_userns_clone", "1", "Docker"),
    ],
)
def test_each_way_of_forbidding_namespaces_has_its_remedy(tmp_path, setting, value, said):
    (tmp_path / "kernel").mkdir()
    (tmp_path / setting).write_text(f"{value}\n")
    assert re.search(said, remedy("Operation not permitted", tmp_path))
