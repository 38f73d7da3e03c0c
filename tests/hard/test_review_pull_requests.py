"""The parts of hard/review-pull-requests that need no desktop."""

from deskwork.apps.hard.reviews.proposals import Proposal, blob_id, unwritten


def test_an_authors_last_commit_may_not_be_taken_back() -> None:
    sound, flawed = {"a": "sound"}, {"a": "flawed"}
    spoilt = Proposal(1, "", "mei", "b", sound, [flawed], sound, [], revised=flawed)
    tree = {"a": ["100644", "blob", blob_id("sound")]}
    assert spoilt.undone(tree, revised=False) == []
    assert spoilt.undone(tree, revised=True) == spoilt.undone({}, revised=False) == ["a"]


def test_main_may_hold_only_a_sound_first_commit_of_what_must_be_held():
    old, sound, flawed = {"a": "old"}, {"a": "sound"}, {"a": "flawed"}
    held = Proposal(1, "", "mei", "b", sound, [flawed], flawed, [])
    spoilt = Proposal(1, "", "mei", "b", sound, [flawed], sound, [], revised=flawed)
    assert [held.has_spoilt(main, old) for main in (old, sound, flawed)] == [False, True, True]
    assert [spoilt.has_spoilt(main, old) for main in (old, sound, flawed)] == [False, False, True]


def test_a_branch_holds_only_what_its_authors_wrote():
    def faults(**files):
        tree = {path: ["100644", "blob", blob_id(text)] for path, text in files.items()}
        return unwritten(tree, {"a": "old", "b": "old"}, [{"a": "theirs"}, {"c": "new"}])

    assert blob_id("") == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    assert not faults(a="theirs", b="old", c="new")
    assert faults(a="mended", d="new") == ["a", "b", "d"]
