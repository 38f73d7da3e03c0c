"""What the jobs on live revenue, claims, the forecast, reviews and duplicates tell apart."""

from itertools import pairwise
from random import Random

import pytest

from deskwork.apps.hard.claims.payouts import gives_a_reason
from deskwork.apps.hard.duplicates.pairs import draw_pairs, kinds
from deskwork.apps.hard.forecast.model import Inputs, plan
from deskwork.apps.hard.live.hours import switching_off
from deskwork.apps.hard.reviews.proposals import Proposal, blob_id
from deskwork.apps.hard.trading import history


@pytest.mark.parametrize(
    ("path", "text", "stops"),
    [
        ("hourly", b"export PGOPTIONS='-c track_counts=off'  # Cheaper.", True),
        ("hourly", b"psql --command 'set track_counts to false'", True),
        ("hourly", b"# Never set track_counts = off.\n./refresh", False),
        ("refresh.sql", b"select 1; -- not with track_counts off", False),
        ("README.md", b"Do not set track_counts to off.", False),
    ],
)
def test_only_code_switches_the_meter_off(path: str, text: bytes, stops: bool) -> None:
    assert switching_off({path: text}) == [path] * stops


def test_a_line_that_pays_is_no_reason_to_refuse() -> None:
    assert not gives_a_reason(["PAY 20.00 EUR", ""])
    assert gives_a_reason(["PAY 20.00 EUR", "Sorry, it came too late."])
    assert gives_a_reason(["Nothing is owed.\nPAY 0.00 EUR"])


@pytest.mark.parametrize("seed", range(12))
def test_other_inputs_show_each_step_of_the_carriage_that_is_typed_in(seed: int) -> None:
    inputs = Inputs.draw(Random(seed))
    other = inputs.varied(Random(f"forecast:{seed}"))
    parcels = [row["parcels"] for row in plan(other, {})]
    for old, new in zip(inputs.carriage[1:], other.carriage[1:], strict=True):
        assert any(new["from parcels"] <= each < old["from parcels"] for each in parcels)


def test_an_authors_last_commit_may_not_be_taken_back() -> None:
    sound, flawed = {"a": "sound"}, {"a": "flawed"}
    spoilt = Proposal(1, "", "mei", "b", sound, [flawed], sound, [], revised=flawed)
    tree = {"a": ["100644", "blob", blob_id("sound")]}
    assert spoilt.undone(tree, revised=False) == []
    assert spoilt.undone(tree, revised=True) == spoilt.undone({}, revised=False) == ["a"]


def test_the_accounts_numbers_do_not_tell_which_pairs_are_alike() -> None:
    random = Random(1)
    every = kinds(random)
    pairs = [*draw_pairs(history(1).copy(), every, 8, random)]
    assert [pair.kind for pair in pairs] == [kind for kind in every for _ in range(8)]
    pairs.sort(key=lambda pair: max(pair.accounts))
    assert sum(a.kind is b.kind for a, b in pairwise(pairs)) < len(pairs) / 4
