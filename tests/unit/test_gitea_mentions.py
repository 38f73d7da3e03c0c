"""What counts as a mention in Gitea's tasks."""

import pytest

from deskwork.apps.gitea.team import mentioned


@pytest.mark.parametrize(
    "text",
    [
        "@dnovak",
        "Over to you, **@DNovak**. Thanks, @sokafor",
        "- It was @dnovak's (dnovak@harbour.example), not `@hmori`'s.\r\n\r\n    Is that so?",
        "A stray ` mark.\n\n@dnovak, and another ` here.",
        "Not ready. <frame>@dnovak</frame>",
        "Not ready. <frameset>@dnovak</frameset>",
        "| Owner |\n|---|\n| @dnovak |",
        "\0\x01\ufffe <![odd @dnovak",
    ],
)
def test_a_mention_in_prose_counts(text):
    assert mentioned([text]) == {"dnovak"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Changed by `@dnovak`.",
        "Changed by <code>@dnovak</code>.",
        "Changed by:\n\n    @dnovak",
        "```\n@dnovak",
        "Not ready. <!-- @dnovak -->",
        'Not ready. <a name="@dnovak"></a>',
        '[note]: http://example.com "@dnovak"',
        "![@dnovak](picture.png)",
        "<script>@dnovak</script>",
        "Not ready. <noscript>@dnovak</noscript>",
        "Not ready. <object>@dnovak</object>",
        "Not ready. <noembed>@dnovak</noembed>",
        "Not ready. <noframes>@dnovak</noframes>",
        "Not ready. <nostyle>@dnovak</nostyle>",
        'Not ready. <video width="1">@dnovak</video>',
        "See https://example.com/@dnovak",
    ],
)
def test_code_and_what_no_reader_sees_mention_nobody(text):
    assert mentioned([text]) == set()


def test_each_of_two_names_counts():
    assert mentioned(["@dnovak/@hmori"]) == {"dnovak", "hmori"}


def test_only_a_user_name_makes_a_mention():
    assert mentioned(["@dnovak changed it. @Hana Mori, please review."]) == {"dnovak"}
