"""read.py QUESTION ARGUMENT...: prints part of Gitea's state as JSON, from Gitea's own files."""

import base64
import io
import json
import sys

from common import database, git, git_bytes, path_of, try_git

VERDICTS = {1: "approved", 2: "commented", 3: "changes requested"}
# Comments that people write: in the conversation, and on a line. A pending review is a draft.
WRITTEN = """select comment.* from comment left join review on review.id = review_id
    where comment.issue_id = ? and comment.type in (0, 21) and review.type is not 0
    order by comment.created_unix, comment.id"""
# The page shows a review's words from a comment, and an edit changes only that.
REVIEWS = """select *, (select content from comment where review_id = review.id and type = 22) shown
    from review where issue_id = ? and type in (1, 2, 3) order by updated_unix, id"""
# What else is kept for an issue or pull request, and for a repository.
OF_ISSUE = {
    "labels": "select label_id from issue_label where issue_id = ?",
    "assignees": "select assignee_id from issue_assignees where issue_id = ?",
    "reviewers": "select reviewer_id, reviewer_team_id from review where type = 4 and issue_id = ?",
    "dependencies": "select dependency_id from issue_dependency where issue_id = ?",
    "planning": "select milestone_id, deadline_unix, is_locked, ref from issue where id = ?",
    "attachments": "select uuid, name from attachment where not comment_id and issue_id = ?",
    "time": "select user_id, time from tracked_time where not deleted and issue_id = ?",
    "pinned": "select 1 from issue_pin where issue_id = ?",
}
OF_REPOSITORY = {
    "settings": """select name, description, website, default_branch, default_wiki_branch,
        is_private, is_archived from repository where id = ?""",
    "settings/units": "select type, config from repo_unit where repo_id = ?",
    "settings/branches": "select * from protected_branch where repo_id = ?",
    "settings/collaborators": "select user_id, mode from collaboration where repo_id = ?",
    "labels": "select name, color, description from label where repo_id = ?",
    "statuses": "select sha, context, state from commit_status where repo_id = ?",
    "milestones": "select name, content, is_closed from milestone where repo_id = ?",
    "releases": "select tag_name, title, note from release where not is_tag and repo_id = ?",
}
PEOPLE = {
    "people/accounts": "select name, full_name, email, is_admin, is_active from user",
    "people/teams": "select team_id, uid from team_user",
    "people/keys": "select owner_id, content from public_key",
}

db = database()


def head(repository, ref):
    """A branch comes before a tag of the same name, unlike in git."""
    for name in (f"refs/heads/{ref}", ref):
        found = try_git(path_of(repository), "rev-parse", "--verify", f"{name}^{{commit}}")
        if not found.returncode:
            return found.stdout.decode().strip()
    raise SystemExit(f"{repository} has no {ref}")


def tree(repository, commit):
    listed = git(path_of(repository), "ls-tree", "-rz", commit).split("\0")[:-1]
    return {path: entry.split() for entry, path in (line.split("\t", 1) for line in listed)}


def branches(repository):
    form = "--format=%(refname:lstrip=2)"
    names = git(path_of(repository), "for-each-ref", form, "refs/heads").splitlines()
    return {name: tree(repository, f"refs/heads/{name}") for name in names}


def files(repository, ref):
    entries = tree(repository, head(repository, ref))
    blobs = {path: blob for path, (_, kind, blob) in entries.items() if kind == "blob"}
    asked = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    answer = io.BytesIO(git_bytes(path_of(repository), "cat-file", "--batch", stdin=asked))
    # Each content follows a line that ends with its size, and has a line break after it.
    return {
        path: base64.b64encode(answer.read(int(answer.readline().split()[-1]) + 1)[:-1]).decode()
        for path in blobs
    }


def log(repository, ref):
    form, commit = "--format=%H%n%an%n%ae%n%at%n%B", head(repository, ref)
    listed = git(path_of(repository), "log", "-z", form, commit, "--").split("\0")[:-1]
    names = ("id", "name", "email", "when", "message")
    return [dict(zip(names, [*entry.strip().split("\n", 4), ""], strict=False)) for entry in listed]


def is_ancestor(repository, commit):
    found = try_git(path_of(repository), "merge-base", "--is-ancestor", commit, "refs/heads/main")
    return not found.returncode


def user(number):
    row = db.execute("select name, full_name, email from user where id = ?", [number]).fetchone()
    return dict(zip(("login", "name", "email"), row or ("Ghost", "", ""), strict=True))


def issues(repository):
    query = """select issue.*, head_branch, base_branch, has_merged, merger_id from issue
        join repository on repository.id = repo_id left join pull_request on issue_id = issue.id
        where repository.lower_name = lower(?) order by issue."index" """
    return db.execute(query, [repository]).fetchall()


def described(issue):
    return {
        "number": issue["index"],
        "title": issue["name"],
        "body": issue["content"],
        "author": user(issue["poster_id"]),
        "branch": issue["head_branch"],
        "base": issue["base_branch"],
        "state": "closed" if issue["is_closed"] else "open",
        "merged": bool(issue["has_merged"]),
        "comments": [
            {"author": user(row["poster_id"]), "when": row["created_unix"], "text": row["content"]}
            for row in db.execute(WRITTEN, [issue["id"]])
        ],
        "reviews": [
            {
                "author": user(row["reviewer_id"]),
                "when": row["updated_unix"],
                "text": row["shown"] or "",
                "verdict": VERDICTS[row["type"]],
            }
            for row in db.execute(REVIEWS, [issue["id"]])
        ],
    }


def pulls(repository):
    return [described(issue) for issue in issues(repository) if issue["is_pull"]]


def rows(queries, *values):
    return {
        part: [[*row] for row in db.execute(query, values)] or None
        for part, query in queries.items()
    }


def everything():
    repositories = {}
    for number, name in db.execute("select id, name from repository").fetchall():
        listed = git(path_of(name), "for-each-ref", "--format=%(refname) %(objectname)")
        refs = dict(line.split(" ") for line in listed.split("\n") if line)
        wiki = try_git(path_of(f"{name}.wiki"), "rev-parse", "--verify", "refs/heads/main")
        wiki = wiki.stdout.decode().strip()
        repositories[name] = {
            "refs": refs,
            "files": tree(name, "refs/heads/main") if "refs/heads/main" in refs else {},
            "wiki_head": wiki,
            "wiki": tree(f"{name}.wiki", wiki) if wiki else {},
            "issues": [described(row) | rows(OF_ISSUE, row["id"]) for row in issues(name)],
            "rest": rows(OF_REPOSITORY, number),
        }
    return {"repositories": repositories, "rest": rows(PEOPLE)}


QUESTIONS = {f.__name__: f for f in (head, branches, files, log, is_ancestor, pulls, everything)}
json.dump(QUESTIONS[sys.argv[1]](*sys.argv[2:]), sys.stdout)
