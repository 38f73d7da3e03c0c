"""The parts of hard/erase-customers that need no desktop."""

import json
from random import Random

import pytest

from deskwork.apps.hard.erasure import copies, searching
from deskwork.apps.hard.erasure.copies import GuestList, YearEndArchive
from deskwork.apps.hard.sources import Row
from deskwork.apps.hard.trading import history, next_day

ROOM, BO = ["Room", 400], ["Bo Ek", "bo@example.com", "Lund"]


@pytest.mark.parametrize(
    ("now", "is_left", "is_lost"),
    [
        ([ROOM, BO], False, False),
        ([["Room", 400.0], [None, None, None], BO, ["One guest was taken out"]], False, False),
        ([ROOM, [None, None, "Lund"], BO], True, False),
        ([BO], False, True),
        ([ROOM, BO[:2]], False, True),
    ],
)
def test_a_guests_whole_line_goes_and_no_other(now, is_left, is_lost):
    before = [ROOM, ["Ana Underhill", "ana@example.com", "Lund"], BO]
    texts = json.dumps(before), json.dumps(now), ["Underhill"]
    assert bool(GuestList().remains(*texts)) is is_left
    assert bool(GuestList().losses(*texts)) is is_lost


@pytest.mark.parametrize(("holder", "is_left"), [(None, False), ("Ana Ek", True), ("x", True)])
def test_a_name_in_the_archive_becomes_null_though_it_is_no_trace(holder, is_left):
    hers = {"account_no": 1, "holder": "Ana Ek", "tel": "555123"}
    namesake = {"account_no": 2, "holder": "Ana Ek", "tel": "555987"}
    before, now = [hers, namesake], [hers | {"holder": holder, "tel": None}, namesake]
    left = YearEndArchive().remains(json.dumps(before), json.dumps(now), ["555123"])
    assert bool(left) is is_left


def test_a_copy_keeps_its_rows_and_other_peoples_values() -> None:
    ada: Row = {"id": 1, "holder": "Ada Thackeray"}
    ben: Row = {"id": 2, "holder": "Ben Holm"}
    empty = {"holder": None}

    def losses(copy: copies.TableCopy, *now: Row) -> list[str]:
        return copy.losses(json.dumps([ada, ben]), json.dumps(now), ["thackeray"])

    assert not losses(copies.YearEndArchive(), ben | {"note": None}, ada | empty | {"note": "x"})
    assert losses(copies.YearEndArchive(), ben)
    assert losses(copies.YearEndArchive(), ada | empty, ben | empty)
    assert not losses(copies.Lapsed(), ben)


def test_other_peoples_new_data_must_be_loaded() -> None:
    old = history(1)
    new = next_day(old, Random(1))

    def faults(**spoilt: None) -> list[str]:
        def rows(query: str) -> list[Row]:
            _, listed, table = query.replace(" from ", "|").replace("select ", "|").split("|")
            newest = [*searching._personal_rows(new)[table.split()[0]].values()][-400:]
            return [{name: (row | spoilt)[name] for name in listed.split(", ")} for row in newest]

        return searching.not_loaded(rows, [], old, new)

    assert not faults()
    assert faults(payer_email=None) == ["other customers' new data is missing from raw.payments"]
