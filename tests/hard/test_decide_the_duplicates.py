"""The parts of hard/decide-the-duplicates that need no desktop."""

from itertools import pairwise
from random import Random

from deskwork.apps.hard.duplicates.pairs import draw_pairs, kinds
from deskwork.apps.hard.trading import history


def test_the_accounts_numbers_do_not_tell_which_pairs_are_alike() -> None:
    random = Random(1)
    every = kinds(random)
    pairs = [*draw_pairs(history(1).copy(), every, 8, random)]
    assert [pair.kind for pair in pairs] == [kind for kind in every for _ in range(8)]
    pairs.sort(key=lambda pair: max(pair.accounts))
    assert sum(a.kind is b.kind for a, b in pairwise(pairs)) < len(pairs) / 4
