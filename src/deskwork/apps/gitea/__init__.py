"""Gitea with one organisation, in which the agent is a member who may write."""

from deskwork.apps.gitea.changes import (
    api,
    close,
    comment,
    merge,
    open_pull,
    push,
    push_wiki,
    review,
)
from deskwork.apps.gitea.records import (
    ADMIN,
    Comment,
    Commit,
    LogEntry,
    Pull,
    PullRequest,
    Repository,
    Review,
    User,
)
from deskwork.apps.gitea.server import FOLDER, PORT, URL, checkout, open_page, start
from deskwork.apps.gitea.snapshot import KEPT, Snapshot
from deskwork.apps.gitea.state import (
    branches,
    ever_on_main,
    files,
    head,
    log,
    merged_file,
    pulls,
    wiki_page,
    wiki_pages,
)

__all__ = [
    "ADMIN", "FOLDER", "KEPT", "PORT", "URL", "Comment", "Commit", "LogEntry", "Pull",
    "PullRequest", "Repository", "Review", "Snapshot", "User", "api", "branches", "checkout",
    "close", "comment", "ever_on_main", "files", "head", "log", "merge", "merged_file", "open_page",
    "open_pull", "pulls", "push", "push_wiki", "review", "start", "wiki_page", "wiki_pages",
]  # fmt: skip
