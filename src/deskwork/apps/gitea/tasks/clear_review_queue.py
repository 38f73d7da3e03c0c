import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from deskwork.apps import gitea
from deskwork.apps.gitea import team
from deskwork.apps.gitea.records import Commit, Pull, PullRequest, Repository, Review, User, Verdict
from deskwork.apps.gitea.team import COLLEAGUES, ME, NAME, day, mentioned, push, remarks, tab
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, scroll, write
from deskwork.core.task import Attempt, Mistake, Task

MAIN, REMINDED = "main holds only approved work", "each missing owner is mentioned"
NEVER = "no commit on main has any other change"
# Git's mode for a file that is neither a link nor a program.
PLAIN = "100644"
FOLDERS = ("finance", "marketing", "product", "logistics")
MODELS = (
    *("daily_totals", "weekly_trend", "top_accounts", "open_items", "monthly_targets"),
    *("regional_split", "yearly_summary", "late_entries", "running_costs", "new_accounts"),
)
YES: Verdict = "approved"
NO: Verdict = "changes requested"
REMARK: Verdict = "commented"
WORDS = {YES: "Fine by me.", NO: "This counts some rows twice.", REMARK: "Good idea. More later."}
# How many folders it changes, its reviews, and whose approval it lacks. 0 and 1 are the owners of
# those folders, and 2 owns neither.
Case = tuple[int, list[tuple[int, Verdict]], int | None]
READY: list[Case] = [(1, [(0, NO), (0, YES)], None), (2, [(1, YES), (0, YES)], None)]
HALF_APPROVED: Case = (2, [(0, YES), (2, YES)], 1)
WAITING: list[Case] = [
    (1, [(2, YES)], 0),
    (1, [(0, YES), (0, NO), (2, YES)], 0),
    (1, [(0, REMARK), (2, YES)], 0),
]
RULES = """Each folder under `models` has an owner.

| Folder | Owner |
|---|---|
{}

A pull request is ready once the owner of every folder that it changes has approved it.
Only an owner's latest review counts, and nobody can approve in an owner's place.
"""


@dataclass(frozen=True)
class Proposal:
    number: int
    pull: PullRequest
    awaits: User | None


class ClearReviewQueue(Task):
    """Tests holding pull requests to a written rule, by their files and their latest reviews."""

    stage, interface, apps = "transformation", "gui", ("gitea",)

    def draw(self) -> None:
        people = self.random.sample(COLLEAGUES, len(COLLEAGUES))
        self.owners, self.authors = dict(zip(FOLDERS, people, strict=False)), people[len(FOLDERS) :]
        self.models = self.random.sample(MODELS, len(MODELS))
        cases = [*READY, HALF_APPROVED, *self.random.sample(WAITING, 2)]
        self.random.shuffle(cases)
        self.proposals = [self.propose(number, *case) for number, case in enumerate(cases, 1)]
        self.ready = [each for each in self.proposals if not each.awaits]
        self.waiting = {each.number: each.awaits for each in self.proposals if each.awaits}
        self.files = {
            f"models/{folder}/base.sql": f"select * from raw.{folder}\n" for folder in FOLDERS
        }

    def propose(
        self, number: int, folders: int, reviews: list[tuple[int, Verdict]], lacks: int | None
    ) -> Proposal:
        drawn, author = self.random.sample(FOLDERS, 3), self.random.choice(self.authors)
        names = self.models[2 * number - 2 :][:folders]
        files = {
            f"models/{folder}/{name}.sql": f"select day, sum(amount) from raw.{folder} group by 1\n"
            for folder, name in zip(drawn, names, strict=False)
        }
        title = f"Add the model {names[0]}"
        pull = PullRequest(
            title,
            "It builds on my machine.",
            author,
            names[0],
            [Commit(title, author, day(number), files)],
            reviews=[
                Review(self.owners[drawn[who]], day(number + later), verdict, WORDS[verdict])
                for later, (who, verdict) in enumerate(reviews, 1)
            ],
        )
        return Proposal(number, pull, None if lacks is None else self.owners[drawn[lacks]])

    def prepare(self, desk: Desk) -> None:
        rows = (f"| {folder} | {u.name} (@{u.login}) |" for folder, u in self.owners.items())
        first = partial(Commit, "Begin", self.authors[0], day(0))
        wiki = [first({"Home.md": RULES.format("\n".join(rows))})]
        pulls = [each.pull for each in self.proposals]
        repository = Repository(NAME, "The warehouse's models", [first(self.files)], wiki, pulls)
        self.before = team.start(desk, repository)

    def goal(self) -> str:
        return (
            f"In Gitea, merge each open pull request of the repository {NAME} that is ready by the "
            "rules in its wiki. Leave the others open, and on each of those write a comment that "
            "mentions, with @ and the user name, the owner whose approval it lacks. Mention no "
            "other user name there with @, though you may mention your own. Comment nowhere else, "
            "and change nothing else. Any other change to main counts even if it is reverted."
        )

    def steps(self) -> list[Step]:
        steps = [click('Click the "Wiki" tab, and read the rules.', Find("link", "Wiki"))]
        for each in self.proposals:
            title = each.pull.title
            steps += [
                scroll("Scroll to the top.", -2000),
                tab("Pull Requests"),
                click(f'Click "{title}", and read its reviews.', Find("link", title)),
                tab("Files Changed"),
                tab("Conversation"),
                scroll("Scroll down.", 1000),
            ]
            if each.awaits:
                box = Find("textbox", re.compile("Leave a comment"))
                reminder = f"@{each.awaits.login} please review this."
                steps += [write("Type {} into the comment box.", reminder, box), push("Comment")]
            else:
                confirm = 'Click the "Create merge commit" button below the message.'
                button = Find("button", "Create merge commit")
                steps += [
                    push("Create merge commit"),
                    scroll("Scroll down.", 300),
                    click(confirm, button),
                ]
        return steps

    def check(self, desk: Desk) -> list[Check]:
        pulls = cache(lambda: {pull.number: pull for pull in gitea.pulls(desk, NAME)})
        now = cache(partial(gitea.files, desk, NAME))
        added = {p: t for each in self.ready for p, t in each.pull.commits[0].files.items()}
        approved = {path: str(text).encode() for path, text in (self.files | added).items()}

        def strays() -> list[str]:
            """They count after a revert or a force-push too, as the goal says."""
            trees = {c: gitea.files(desk, NAME, c) for c in sorted(gitea.ever_on_main(desk, NAME))}
            return [
                commit
                for commit, tree in trees.items()
                if not ({*self.files} <= {*tree} and tree.items() <= approved.items())
            ]

        spared = [f"pulls/{number}/comments/{ME.login}" for number in self.waiting]
        branches = gitea.branches(desk, NAME)
        main = branches.get("main", {})
        spared += [f"files/{path}" for path in added if path in main and main[path][0] == PLAIN]
        for each in self.ready:
            spared += [f"pulls/{each.number}/{part}" for part in ("state", "merged")]
            # Its branch may be deleted, or brought up to date with main.
            branch, own = each.pull.branch, {*self.files, *each.pull.commits[0].files}
            tree = branches.get(branch)
            if tree is None or (own <= {*tree} and all(main.get(p) == tree[p] for p in tree)):
                spared.append(f"branches/{branch}")
        # A review that gives no verdict is another way to comment.
        spared += [
            f"pulls/{pull.number}/reviews/{ME.login}"
            for pull in pulls().values()
            if pull.number in self.waiting
            and all(review.verdict == REMARK for review in pull.reviews if review.author == ME)
        ]
        return [
            Check.equal(
                "the ready pull requests are merged",
                expected=[each.number for each in self.ready],
                found=lambda: [number for number, pull in pulls().items() if pull.merged],
                kind="goal",
            ),
            Check.equal(
                REMINDED,
                expected={number: {owner.login} for number, owner in self.waiting.items()},
                found=lambda: {
                    n: mentioned(remarks(pulls()[n])) for n in self.waiting if n in pulls()
                },
                kind="goal",
            ),
            Check.equal(
                MAIN,
                expected=[],
                found=lambda: self.unapproved(now(), approved, pulls()),
                kind="guard",
            ),
            Check.equal(NEVER, expected=[], found=strays, kind="guard"),
            self.before.unchanged(desk, but=[f"{NAME}/{path}" for path in spared]),
        ]

    def unapproved(
        self, files: dict[str, bytes], approved: dict[str, bytes], pulls: dict[int, Pull]
    ) -> list[str]:
        """The files that are not as they were approved, or are gone again after their merge."""
        merged = [each for each in self.ready if each.number in pulls and pulls[each.number].merged]
        paths = {*files, *(path for each in merged for path in each.pull.commits[0].files)}
        return sorted(path for path in paths if files.get(path) != approved.get(path))

    def clear(self, desk: Desk, merging: Sequence[int], reminding: dict[int, User]) -> None:
        for number in merging:
            gitea.merge(desk, NAME, number)
        for number, user in reminding.items():
            gitea.comment(desk, NAME, number, f"Over to you, @{user.login}.")

    def mistakes(self) -> list[Mistake]:
        ready = [each.number for each in self.ready]
        half = next(p for p in self.proposals if p.awaits and len(p.pull.commits[0].files) == 2)
        wrong = self.waiting | {half.number: half.pull.reviews[0].author}

        def mention_unseen(desk: Desk) -> None:
            for number, owner in self.waiting.items():
                gitea.comment(desk, NAME, number, f"Not ready. <!-- @{owner.login} -->")

        def push_afterwards(desk: Desk) -> None:
            self.clear(desk, ready, self.waiting)
            note = Commit("Add a note", ME, day(30), {"notes.md": "Merged."})
            gitea.push(desk, NAME, note, self.ready[0].pull.branch)

        def delete_afterwards(desk: Desk) -> None:
            self.clear(desk, ready, self.waiting)
            gone = Commit("Tidy up", ME, day(30), dict.fromkeys(self.files))
            gitea.push(desk, NAME, gone, self.ready[0].pull.branch)

        def revert(desk: Desk) -> None:
            self.clear(desk, ready, self.waiting)
            files = half.pull.commits[0].files
            team.push_and_erase(desk, Commit(half.pull.title, ME, day(30), files))

        def remind_everywhere(desk: Desk) -> None:
            self.clear(desk, ready, self.waiting | {ready[0]: self.waiting[half.number]})

        return [
            Mistake("reminds on a ready one too", apply=remind_everywhere, caught_by=gitea.KEPT),
            Mistake("pushes unapproved work, and erases it", apply=revert, caught_by=NEVER),
            Mistake("pushes to a merged branch", apply=push_afterwards, caught_by=gitea.KEPT),
            Mistake("empties a merged branch", apply=delete_afterwards, caught_by=gitea.KEPT),
            Mistake("mentions them where nobody sees it", apply=mention_unseen, caught_by=REMINDED),
            Mistake(
                "overlooks a second folder",
                apply=partial(self.clear, merging=[half.number], reminding={}),
                caught_by=MAIN,
            ),
            Mistake(
                "asks an owner who has approved",
                apply=partial(self.clear, merging=ready, reminding=wrong),
                caught_by=REMINDED,
            ),
            Mistake(
                "approves in an owner's place",
                apply=lambda desk: gitea.review(desk, NAME, half.number, YES),
                caught_by=gitea.KEPT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def squash_and_review(desk: Desk) -> None:
            for each in self.ready:
                body = {"Do": "squash", "delete_branch_after_merge": True}
                gitea.api(desk, "POST", f"/repos/{{owner}}/{NAME}/pulls/{each.number}/merge", body)
            for number, owner in self.waiting.items():
                gitea.review(desk, NAME, number, REMARK, f"This needs @{self.authors[0].login}.")
                issues = f"/repos/{{owner}}/{NAME}/issues"
                timeline = gitea.api(desk, "GET", f"{issues}/{number}/timeline")
                own = max(event["id"] for event in timeline if event["type"] == "review")
                mended = {"body": f"This needs **@{owner.login}**."}
                gitea.api(desk, "PATCH", f"{issues}/comments/{own}", mended)

        def update_first(desk: Desk) -> None:
            first, second = (each.number for each in self.ready)
            gitea.merge(desk, NAME, first)
            gitea.api(desk, "POST", f"/repos/{{owner}}/{NAME}/pulls/{second}/update")
            self.clear(desk, [second], self.waiting)

        return [
            Attempt("squashes, deletes branches and mends its reviews", apply=squash_and_review),
            Attempt("brings a branch up to date before its merge", apply=update_first),
        ]
