import pytest

import deskwork
from deskwork.apps import rt
from deskwork.apps.rt.state import helpdesk


@pytest.mark.app
def test_a_search_finds_words_in_the_text_of_messages():
    env = deskwork.task("rt/merge-duplicate")
    env.has_screen = False
    with env:
        env.desk.await_port(rt.PORT)
        ticket = helpdesk(env.desk)().tickets[0]
        rt.reply(env.desk, ticket, "The marmalade is mended.")
        search = "Search/Results.tsv?Format=id&Query=Content+LIKE+'marmalade'"
        found = env.desk.run(["lwp-request", f"http://localhost:{rt.PORT}/{search}"]).stdout
    assert found.split() == ["id", str(ticket.id)]


@pytest.mark.app
def test_a_token_is_a_change_only_if_it_is_somebody_elses():
    env = deskwork.task("rt/merge-duplicate")
    env.has_screen = False
    with env:
        for user, is_unchanged in (("sam", True), ("mei", False)):
            query = f"select id from Users where Name = '{user}'"
            owner = env.desk.run(["sqlite3", rt.DATABASE, query]).stdout.strip()
            form = {"Create": 1, "Description": "API", "Owner": owner}
            rt.submit(env.desk, "/Prefs/AuthTokens.html", form)
            assert env.task.before.unchanged(env.desk).passed == is_unchanged
