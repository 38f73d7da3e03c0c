"""Reading what the agent has pushed to Gitea."""

import pytest

from deskwork.apps.gitea import state
from deskwork.core.errors import UnreadableError


def test_a_commit_with_an_impossible_date_is_unreadable(monkeypatch):
    entry = {"id": "a", "name": "Sam", "email": "", "when": "9" * 17, "message": "Mend"}
    monkeypatch.setattr(state, "ask", lambda *asked: [entry])
    with pytest.raises(UnreadableError, match="impossible date"):
        state.log(None, "analytics")
