"""What Gitea holds now, read from its own files. The server need not be running."""

import base64
import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from deskwork.apps.gitea.history import wiki_title
from deskwork.apps.gitea.records import LogEntry, Pull
from deskwork.apps.gitea.server import program
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError

_LOG, _PULLS = TypeAdapter(list[LogEntry]), TypeAdapter(list[Pull])
# What the merge makes goes to a folder of its own, so the repository is only read.
_MERGE = """
export GIT_DIR=$(echo ~/.gitea/repositories/*/"${1,,}.git") GIT_OBJECT_DIRECTORY=$(mktemp -d)
export GIT_ALTERNATE_OBJECT_DIRECTORIES=$GIT_DIR/objects GIT_NO_REPLACE_OBJECTS=1
tree=$(git merge-tree --write-tree refs/heads/main "refs/heads/$2")
git cat-file blob "$tree:$3"
"""
# Gitea has git note each move of a branch, and a force-push only adds to those notes.
_EVER = """
export GIT_DIR=$(echo ~/.gitea/repositories/*/"${1,,}.git") GIT_NO_REPLACE_OBJECTS=1
tips=$(git log --walk-reflogs --format=%H refs/heads/main --)
git rev-list refs/heads/main $tips --
"""


def ask(desk: Desk, question: str, *arguments: str) -> Any:
    ran = desk.run([*program("read"), question, *arguments], check=False)
    if ran.status:
        raise UnreadableError(f"Gitea cannot be read: {ran.stderr.strip()[-300:]}")
    return json.loads(ran.stdout)


def head(desk: Desk, repository: str, ref: str = "main") -> str:
    """A commit's id. `ref` is a branch, a tag, an id, or such as "refs/pull/3/head"."""
    return str(ask(desk, "head", repository, ref))


def branches(desk: Desk, repository: str) -> dict[str, dict[str, list[str]]]:
    """For each branch, its files' modes, kinds and ids by their paths."""
    return dict(ask(desk, "branches", repository))


def files(desk: Desk, repository: str, ref: str = "main") -> dict[str, bytes]:
    found = ask(desk, "files", repository, ref)
    return {path: base64.b64decode(content) for path, content in found.items()}


def merged_file(desk: Desk, repository: str, branch: str, path: str) -> str:
    """A file's text as main would have it, if this branch were merged now."""
    ran = desk.run(["bash", "-ec", _MERGE, "merge", repository, branch, path], check=False)
    if ran.status:
        raise UnreadableError(f"merging {branch} into main gives a conflict, or no {path}")
    return ran.stdout


def log(desk: Desk, repository: str, ref: str = "main") -> list[LogEntry]:
    """Newest first. A wiki's is that of the repository "NAME.wiki"."""
    try:
        return _LOG.validate_python(ask(desk, "log", repository, ref))
    except ValidationError:
        raise UnreadableError(f"a commit on {ref} has an impossible date") from None


def ever_on_main(desk: Desk, repository: str) -> set[str]:
    """The ids of main's commits, and of those that a force-push has taken off it."""
    ran = desk.run(["bash", "-ec", _EVER, "ever", repository], check=False)
    if ran.status:
        raise UnreadableError(f"main's history cannot be read: {ran.stderr.strip()[-300:]}")
    return set(ran.stdout.split())


def pulls(desk: Desk, repository: str) -> list[Pull]:
    """All of them, open or not, by their numbers."""
    return _PULLS.validate_python(ask(desk, "pulls", repository))


def wiki_pages(desk: Desk, repository: str) -> dict[str, str]:
    """Each page's Markdown by its title, with the browser's line ends made plain."""
    return {
        wiki_title(path): content.decode(errors="replace").replace("\r\n", "\n")
        for path, content in files(desk, f"{repository}.wiki").items()
        if path.endswith(".md")
    }


def wiki_page(desk: Desk, repository: str, title: str) -> str:
    pages = wiki_pages(desk, repository)
    if title not in pages:
        raise UnreadableError(f"The wiki of {repository} has no page {title!r}")
    return pages[title]
