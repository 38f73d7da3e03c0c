"""All that Gitea holds, as facts that can be compared with those of another time.

Below a repository's name, a fact's path is one of these:

    files/PATH          a file on main
    branches/NAME       any other branch; tags and the like are refs/tags/NAME
    history             main no longer holds the commits that it held; wiki-history is the wiki's
    wiki/TITLE          a page, or by its path a picture
    pulls/3             a pull request, and issues/4 an issue. Its parts are such as state, merged,
                        title, body, labels, comments/LOGIN and reviews/LOGIN
    settings, labels, statuses, milestones, releases

Accounts and teams are below "people".
"""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from deskwork.apps.gitea.history import wiki_title
from deskwork.apps.gitea.state import ask
from deskwork.core.checks import Check, Kind
from deskwork.core.desk import Desk

KEPT = "the rest of Gitea is unchanged"

Fact = tuple[str, object]


class Snapshot:
    def __init__(self, desk: Desk) -> None:
        found = ask(desk, "everything")
        self.facts: dict[str, object] = found["rest"]
        # For each history's path, its repository and its last commit.
        self._heads: dict[str, tuple[str, str | None]] = {}
        for name, repository in found["repositories"].items():
            self.facts |= {f"{name}/{path}": value for path, value in _facts(repository)}
            self._heads[f"{name}/history"] = name, repository["refs"].get("refs/heads/main")
            self._heads[f"{name}/wiki-history"] = f"{name}.wiki", repository["wiki_head"]

    def changed(self, desk: Desk, *, but: Sequence[str] = ()) -> list[str]:
        """The paths of what was added, deleted or altered since, `but` at or below these globs."""
        now, spared = Snapshot(desk), [*but, *(f"{path}/*" for path in but)]
        old, new = self.facts, now.facts
        paths = {path for path in {*old, *new} if old.get(path) != new.get(path)}
        for path, (repository, commit) in self._heads.items():
            has_moved = commit and now._heads.get(path) != (repository, commit)
            if has_moved and not ask(desk, "is_ancestor", repository, str(commit)):
                paths.add(path)
        paths = {path for path in paths if not any(fnmatchcase(path, glob) for glob in spared)}
        # Of a thing that is new or gone, its name says enough.
        return sorted(p for p in paths if paths.isdisjoint(map(str, PurePosixPath(p).parents)))

    def unchanged(self, desk: Desk, *, but: Sequence[str] = (), kind: Kind = "guard") -> Check:
        """Stars, watches, reactions, drafts of reviews and the agent's preferences do not count."""
        return Check.equal(KEPT, expected=[], found=lambda: self.changed(desk, but=but), kind=kind)


def _facts(repository: Mapping[str, Any]) -> Iterator[Fact]:
    yield from repository["rest"].items()
    yield from ((f"files/{path}", entry) for path, entry in repository["files"].items())
    yield from ((f"wiki/{wiki_title(path)}", entry) for path, entry in repository["wiki"].items())
    for ref, commit in repository["refs"].items():
        # Gitea moves a pull request's ref along with its branch.
        if ref != "refs/heads/main" and not ref.startswith("refs/pull/"):
            yield ref.replace("refs/heads/", "branches/", 1), commit
    for issue in repository["issues"]:
        path = f"{'pulls' if issue['base'] else 'issues'}/{issue['number']}"
        yield path, True
        for part, value in issue.items():
            if part in ("comments", "reviews"):
                for login in {remark["author"]["login"] for remark in value}:
                    own = [remark for remark in value if remark["author"]["login"] == login]
                    yield f"{path}/{part}/{login}", own
            else:
                yield f"{path}/{part}", value
