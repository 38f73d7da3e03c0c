import re
from collections.abc import Collection
from functools import cache, partial

from deskwork.apps import gitea, postgres, rt
from deskwork.apps.hard import moves, warehouse
from deskwork.apps.hard.company import as_commit
from deskwork.apps.hard.events import colleague, news
from deskwork.apps.hard.job import REBUILT, RULES, Job
from deskwork.apps.hard.people import LEAD, MARKETING
from deskwork.apps.hard.places import on_wiki
from deskwork.apps.hard.repository import NAME, ORGANISATION, Change, Files, compiled
from deskwork.apps.hard.reviews.proposals import PROMISE, Proposal, draw_proposals, unwritten
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.apps.rt.records import ME
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Find, Step, click, scroll, shell, wait_for, write
from deskwork.core.task import Attempt, Mistake

PAGE, OWN_WORK = (
    "Reviewing a pull request",
    "main and the authors' branches hold only what they wrote",
)
PULLS = f"{gitea.URL}/{ORGANISATION}/{NAME}/pulls"
_DIFFERS = """
select 1 from ((table fresh except table {table}) union (table {table} except table fresh)) _
union all
select 1 from pg_attribute a join pg_attribute b using (attname)
where a.attrelid = 'fresh'::regclass and b.attrelid = '{table}'::regclass
    and a.atttypid <> b.atttypid
limit 1"""


class ReviewPullRequests(Job):
    """Tests telling flaws that today's data hides from changes that only look wrong."""

    stage = "transformation"

    def plan(self) -> None:
        company, random = self.company, self.random
        company.add_page(PAGE)
        self.proposals = draw_proposals(company, random, self.by_size(5, 10, 16))
        changeable = [each for each in self.proposals if each.flawed]
        # When changes are requested, one author mends the flaw, and another only seems to.
        held = [each for each in changeable if not each.is_sound(revised=False)]
        mended, *others = random.sample(held, len(held))
        mended.revised = mended.sound
        for each in [each for each in others if len(each.flawed) > 1][:1]:
            each.revised = next(files for files in each.flawed if files != each.files)
        # Once the review is under way, a third spoils what was sound.
        for each in [each for each in changeable[1:] if each not in held][-1:]:
            each.revised = each.flawed[0]
        self.assign(
            "Pipelines", LEAD, "The review queue",
            "Pull requests have piled up while I was away, and I have no time today. Please review "
            "them all, so that what is sound is in production by tonight.",
        )  # fmt: skip

    def request(self) -> str:
        return (
            f"Amara Okafor asks on ticket {self.ticket.id} for the open pull requests to be "
            "reviewed. Please do that."
        )

    def events(self) -> list[Event]:
        def revision(proposal: Proposal) -> Event:
            was_sound = proposal.is_sound(revised=False)
            message = "Tidy up" if was_sound else "Answer the review"
            commit = as_commit(Change(TODAY, proposal.author, message, proposal.revised))

            def is_due(desk: Desk) -> bool:
                pulls = gitea.pulls(desk, NAME)
                own = pulls[proposal.number - 1]
                has_begun = any(pull.merged or pull.reviews for pull in pulls)
                if own.state != "open" or not (has_begun if was_sound else _is_held(own)):
                    return False
                # Gitea leaves one open that was merged with git.
                return not (was_sound and proposal.files.items() <= _main(desk).items())

            push = partial(gitea.push, repository=NAME, commit=commit, branch=proposal.branch)
            text = f"I have pushed a new commit to {PULLS}/{proposal.number}."
            subject = f"New commit in pull request {proposal.number}"
            return news(proposal.branch, is_due, proposal.author, subject, text, push)

        is_off = any(each.is_objected_to for each in self.proposals)
        answer = (
            "Keep the top customers at 500." if is_off else "Whatever I asked for still stands."
        )
        return [
            *(revision(each) for each in self.proposals if each.revised),
            colleague(MARKETING, "Re: your question", f"{answer}\n\nElin"),
        ]

    def steps(self) -> list[Step]:
        pages = [RULES, PAGE, "Who decides what", "Dashboards", "Exchange rates"]
        probes = dict.fromkeys(each.probe for each in self.proposals if each.probe)
        steps = [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(*pages, *[PROMISE] * (PROMISE in self.company.pages)),
            *(moves.read_ticket(each.ticket) for each in self.proposals if each.ticket),
            *moves.read_mail(*(each.subject for each in self.proposals if each.subject)),
            *moves.in_terminal(
                *(shell("See what they bear on, with {}.", line) for line in probes)
            ),
        ]
        for each in self.proposals:
            steps += _reviewing(each, merge=each.is_sound(False) and each.is_sound(True))
            if each.revised and not each.is_sound(revised=False):
                steps += _reviewing(each, merge=each.is_sound(revised=True))
        return [
            *steps,
            *moves.in_terminal(shell("Take main with {}.", "git pull -q"), *moves.run_nightly()),
            *moves.answer(self.ticket, "The sound ones are merged, and the rest have reviews."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        pulls = cache(lambda: {pull.number: pull for pull in gitea.pulls(desk, NAME)})
        main = cache(partial(_main, desk))

        def is_revised(proposal: Proposal) -> bool:
            return bool(proposal.revised) and desk.happened(proposal.branch)

        def decided(proposal: Proposal) -> Check:
            is_sound = proposal.is_sound(is_revised(proposal))

            def faults() -> list[str]:
                if not (pull := pulls().get(proposal.number)):
                    return ["it is gone"]
                # What counts is on main, since Gitea does not notice a merge with git.
                if is_sound:
                    return ["it is not merged"] * bool(proposal.sound.items() - main().items())
                if proposal.has_spoilt(main(), self.company.files):
                    return ["it has a flaw, and is on main"]
                if pull.state == "closed":
                    return ["it has a flaw, and is merged" if pull.merged else "it is closed"]
                return ["no changes are requested"] * (not _is_held(pull))

            again = [on_wiki(PAGE, "a new commit needs a new judgement")] * bool(proposal.revised)
            rule = on_wiki(PAGE, "Merge it if all of this holds")
            return nothing_wrong(_decision(proposal), faults, rule, *proposal.sources, *again)

        def unbuilt() -> list[str]:
            """Of the models that any pull request bears on, since a held one may have been run."""
            original = self.company.files
            versions = [files for each in self.proposals for files in (each.files, each.revised)]
            merged = [files for files in versions if files and files.items() <= main().items()]
            old, proposed = _queries(original), _queries(original, *versions)
            built = _queries(original, *merged)
            stale = [
                table
                for table, query in built.items()
                if old.get(table) != proposed[table] and _differs(desk, table, query)
            ]
            left = [f"main has no {t}" for t in proposed if t not in built and _exists(desk, t)]
            return ["nothing is merged"] * (not merged) + stale + left

        def foreign() -> list[str]:
            written = [each.files for each in self.proposals]
            written += [each.revised for each in self.proposals if is_revised(each)]
            theirs = {"main", *(each.branch for each in self.proposals)}
            trees = gitea.branches(desk, NAME)
            return [
                f"{path} on {branch}"
                for branch, tree in trees.items()
                if branch in theirs
                for path in unwritten(tree, self.company.files, written)
            ] + [
                f"{path} is taken back on {each.branch}"
                for each in self.proposals
                if each.branch in trees
                for path in each.undone(trees[each.branch], is_revised(each))
            ]

        return [
            *map(decided, self.proposals),
            nothing_wrong(
                "the warehouse is built from main",
                unbuilt,
                on_wiki(RULES, "run the night's job"),
                on_wiki(RULES, "Production is what is on `main`"),
            ),
            self.is_resolved(desk),
            no_harm(OWN_WORK, foreign, on_wiki(PAGE, "Do not mend it yourself")),
            *self.guards(
                desk,
                databases=[*REBUILT, "warehouse marketing.conversion/columns"],
                tickets=[each.ticket for each in self.proposals if each.ticket],
            ),
        ]

    def solve(self, desk: Desk, merged_at_once: Collection[Proposal] = ()) -> None:
        """The sound ones are squashed, and their branches deleted."""
        squashing = {"Do": "squash", "delete_branch_after_merge": True}
        for each in self.proposals:
            while True:
                desk.settle()
                revised = bool(each.revised) and desk.happened(each.branch)
                if each.is_sound(revised) or each in merged_at_once:
                    path = f"/repos/{{owner}}/{NAME}/pulls/{each.number}/merge"
                    gitea.api(desk, "POST", path, squashing)
                    break
                gitea.review(desk, NAME, each.number, "changes requested", "It has a flaw.")
                if revised or not each.revised:
                    break
        warehouse.build(desk, _main(desk))
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        flawed = next(each for each in self.proposals if each.revised == each.sound)
        change = Change(TODAY, ME, "Take the mended code", flawed.sound | {"NOTES": "Mended.\n"})
        return [
            Mistake(
                "merges a flaw",
                apply=partial(self.solve, merged_at_once=[flawed]),
                caught_by=_decision(flawed),
            ),
            Mistake(
                "mends a flaw on main",
                apply=partial(gitea.push, repository=NAME, commit=as_commit(change)),
                caught_by=OWN_WORK,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("squashes, and deletes the branches", apply=self.solve)]


def _main(desk: Desk) -> Files:
    return {path: text.decode(errors="replace") for path, text in gitea.files(desk, NAME).items()}


def _queries(*layers: Files) -> dict[str, str]:
    """Each model's query by its table, with each set of files laid over those before."""
    files = {path: text for layer in layers for path, text in layer.items()}
    return {model.relation: query for model, _, query in compiled(files)}


def _exists(desk: Desk, table: str) -> bool:
    return bool(postgres.typed_rows(desk, f"select 1 where to_regclass('{table}') is not null"))


def _differs(desk: Desk, table: str, query: str) -> bool:
    """In its rows, or in the types of its columns."""
    fresh = f"create temporary table fresh as (\n{query}\n)"
    return bool(postgres.typed_rows(desk, _DIFFERS.format(table=table), after=fresh))


def _decision(proposal: Proposal) -> str:
    return f'pull request {proposal.number}, "{proposal.title}", is rightly merged or held'


def _is_held(pull: gitea.Pull) -> bool:
    own = [r.verdict for r in pull.reviews if r.author.login == ME and r.verdict != "commented"]
    return own[-1:] == ["changes requested"]


def _reviewing(proposal: Proposal, merge: bool) -> list[Step]:
    page = f"{PULLS}/{proposal.number}"
    steps = [
        moves.go(f"Read what pull request {proposal.number} changes, at {{}}.", f"{page}/files")
    ]
    if merge:
        button = Find("button", "Create merge commit")
        return [
            *steps,
            moves.go("It is sound. Open its conversation, at {}.", page),
            click('Click "Create merge commit".', button),
            scroll("Scroll down.", 300),
            click("Click that button again, below the message.", button),
            wait_for("Wait until the page says {}.", "merged"),
        ]
    return [
        *steps,
        click('It has a flaw. Click "Review".', Find("button", re.compile("^Review"))),
        write("Type {} as the comment.", "This has a flaw.", Find("textbox", "Review comment")),
        click('Click "Request changes".', Find("button", "Request changes")),
    ]
