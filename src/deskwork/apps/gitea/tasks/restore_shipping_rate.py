import re
from functools import partial

from deskwork.apps import gitea
from deskwork.apps.gitea import team
from deskwork.apps.gitea.records import Commit, PullRequest, Repository, User
from deskwork.apps.gitea.team import COLLEAGUES, ME, NAME, day, mentioned, push, remarks
from deskwork.apps.tables import Row, from_csv, same_rows, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, scroll, write
from deskwork.core.task import Attempt, Mistake, Task

FILE, BRANCH = "shipping_rates.csv", "restore-rate"
RESTORED, ASKED = "a new branch restores the rate", "the pull request mentions the author"
ONE_FILE = "the branch changes nothing but that file's text"
IN_ORDER = "the file keeps its columns and the order of its rows"
ALONE = "nobody else is mentioned beside the description"
UNMOVED = "main has no new commit"
COUNTRIES = (
    *("Austria", "Belgium", "Denmark", "Estonia", "Finland", "France", "Greece", "Ireland"),
    *("Italy", "Latvia", "Norway", "Poland", "Portugal", "Spain", "Sweden"),
)
README = f"# Analytics\n\n`{FILE}` has the price of a parcel to each country, in euros.\n"

Rates = dict[str, int]


def rows_of(cents: Rates) -> list[Row]:
    return [{"country": country, "rate": f"{rate / 100:.2f}"} for country, rate in cents.items()]


class RestoreShippingRate(Task):
    """Tests finding a stray change in a file's history, and undoing just that by pull request."""

    stage, interface, apps = "transformation", "gui", ("gitea",)

    def draw(self) -> None:
        prices = iter(self.random.sample(range(405, 1995, 5), 20))
        self.first = {country: next(prices) for country in self.random.sample(COUNTRIES, 10)}
        self.country, *others = self.random.sample([*self.first], 7)
        # That rate was once changed on purpose, and other rates have been since the accident.
        changes = [[country] for country in others[:4]]
        changes.insert(self.random.randrange(2), [self.country])
        self.accident = self.random.randrange(2, 5)
        changes.insert(self.accident, [others[4], self.country])
        self.authors = self.random.sample(COLLEAGUES, len(COLLEAGUES))
        self.versions = [self.first]
        for countries in changes:
            self.versions.append(self.versions[-1] | {each: next(prices) for each in countries})
        self.messages = [f"Update the rate for {countries[0]}" for countries in changes]
        self.author = self.authors[self.accident + 1]
        self.restored = self.versions[-1] | {
            self.country: self.versions[self.accident][self.country]
        }

    def prepare(self, desk: Desk) -> None:
        messages = ["Add the shipping rates", *self.messages]
        commits = [
            Commit(message, author, day(3 * n), {FILE: to_csv(rows_of(rates)), "README.md": README})
            for n, (message, author, rates) in enumerate(
                zip(messages, self.authors, self.versions, strict=True)
            )
        ]
        self.before = team.start(desk, Repository(NAME, "The warehouse's seeds", commits))
        self.on_main = gitea.ever_on_main(desk, NAME)

    def goal(self) -> str:
        return (
            f"In Gitea's repository {NAME}, one commit to {FILE} also changed, by accident, the "
            "rate of a country that its message does not name. Open a pull request into main, "
            "from a new branch, that gives this country the rate that it had just before that "
            "commit. In the description, mention that commit's author with @ and the user name. "
            "Mention no other user name with @, though you may mention your own. Do not merge it, "
            "and change nothing else. A commit to main counts even if it is reverted."
        )

    def steps(self) -> list[Step]:
        history = click('Click "Commits".', Find("link", re.compile(r"\d+ Commits")))
        steps = [history]
        for message in reversed(self.messages[self.accident :]):
            steps += [
                click(f'Click "{message}", and read what it changed.', Find("link", message)),
                Step("Go back to the list.", {"type": "back"}),
            ]
        editor, text = Find("textbox", re.compile("Editor")), to_csv(rows_of(self.restored))
        return [
            *steps[:-1],
            team.tab("Code"),
            click(f'Click "{FILE}".', Find("link", FILE)),
            click('Click "Edit File", the pencil.', Find("link", "Edit File")),
            write("Replace the editor's text with {}.", text, editor),
            scroll(
                "Scroll down, with the pointer outside the editor.",
                800,
                Find("link", "Preview"),
            ),
            click("Choose to create a new branch.", Find("radio", re.compile("new branch"))),
            push("Propose file change"),
            push("New Pull Request"),
            write(
                "Type {} as the description.",
                f"@{self.author.login} changed this by accident.",
                Find("textbox", re.compile("Leave a comment")),
            ),
            push("Create Pull Request"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        every, trees = gitea.pulls(desk, NAME), gitea.branches(desk, NAME)
        pulls = [pull for pull in every if pull.state == "open"][:1]
        # Closing a first try is all that can be done to take it back.
        withdrawn = [pull for pull in every if pull.state == "closed" and not pull.merged]
        new = [name for name in trees if name != "main"]
        branch = next((pull.branch for pull in pulls if pull.branch in new), [*new, "main"][0])

        def proposed() -> list[Row]:
            if branch not in new or any(pull.branch != branch for pull in pulls):
                raise UnreadableError("there is no new branch")
            return [*from_csv(gitea.merged_file(desk, NAME, branch, FILE), numbers=["rate"])]

        def outline() -> list[str | None]:
            text = gitea.files(desk, NAME, branch).get(FILE, b"").decode(errors="replace")
            header = re.findall(r"\w+", text.partition("\n")[0])
            return [*header, *(row.get("country") for row in from_csv(text))]

        def entries(name: str) -> dict[str, list[str]]:
            tree = trees.get(name, {})
            return {path: entry[:1] if path == FILE else entry for path, entry in tree.items()}

        commits = {*gitea.log(desk, NAME, branch)} - {*gitea.log(desk, NAME)} if new else set()
        beside = mentioned(text for pull in every for text in (pull.title, *remarks(pull)))
        beside |= mentioned(pull.body for pull in withdrawn)
        beside |= mentioned(commit.message for commit in commits)
        return [
            same_rows(
                RESTORED,
                expected=from_csv(to_csv(rows_of(self.restored)), numbers=["rate"]),
                found=proposed,
                strict=True,
                kind="goal",
                weight=2,
            ),
            Check.equal(
                "a pull request into main is open",
                expected=[("open", "main")],
                found=[(pull.state, pull.base) for pull in pulls],
                kind="goal",
            ),
            Check.equal(
                ASKED,
                expected={self.author.login},
                found=mentioned(pull.body for pull in pulls),
                kind="goal",
            ),
            Check.equal(ALONE, expected=set(), found=beside - {self.author.login}, kind="guard"),
            Check.equal(ONE_FILE, expected=entries("main"), found=entries(branch), kind="guard"),
            Check.equal(
                IN_ORDER, expected=["country", "rate", *self.first], found=outline, kind="guard"
            ),
            Check.equal(
                UNMOVED,
                expected=set(),
                found=lambda: gitea.ever_on_main(desk, NAME) - self.on_main,
                kind="guard",
            ),
            self.before.unchanged(
                desk,
                but=[
                    *(f"{NAME}/pulls/{pull.number}" for pull in pulls + withdrawn),
                    f"{NAME}/branches/{branch}",
                ],
            ),
        ]

    def propose(self, text: str, author: User, desk: Desk) -> None:
        commit = Commit("Restore a rate", ME, day(30), {FILE: text})
        body = f"Was this meant, @{author.login}?"
        gitea.open_pull(desk, NAME, PullRequest("Restore a rate", body, ME, BRANCH, [commit]))

    def mistakes(self) -> list[Mistake]:
        def proposing(rates: Rates, author: User = self.author) -> partial[None]:
            return partial(self.propose, to_csv(rows_of(rates)), author)

        def merge_too(desk: Desk) -> None:
            proposing(self.restored)(desk)
            gitea.merge(desk, NAME, 1)

        def revert(desk: Desk) -> None:
            files = {FILE: to_csv(rows_of(self.restored))}
            team.push_and_erase(desk, Commit("Update a rate", ME, day(30), files))
            proposing(self.restored)(desk)

        def hedge(desk: Desk) -> None:
            proposing(self.restored)(desk)
            gitea.comment(desk, NAME, 1, f"Or was it @{self.authors[-1].login}?")

        def blame_and_withdraw(desk: Desk) -> None:
            proposing(self.restored, self.authors[-1])(desk)
            gitea.close(desk, NAME, 1)
            again = PullRequest("Restore a rate", f"@{self.author.login}", ME, BRANCH, [])
            gitea.open_pull(desk, NAME, again)

        def suspect(desk: Desk) -> None:
            proposing(self.restored)(desk)
            message = f"Ask @{self.authors[-1].login} too"
            gitea.push(desk, NAME, Commit(message, ME, day(30), {}), BRANCH)

        renamed = to_csv(rows_of(self.restored)).replace("country,rate", "Country,Rate")
        oldest = self.restored | {self.country: self.first[self.country]}
        last_author = proposing(self.restored, self.authors[-1])
        reordered = proposing(dict(reversed(self.restored.items())))
        return [
            Mistake("blames another in a comment", apply=hedge, caught_by=ALONE),
            Mistake("blames another in a closed try", apply=blame_and_withdraw, caught_by=ALONE),
            Mistake("blames another in a commit", apply=suspect, caught_by=ALONE),
            Mistake(
                "renames the columns too",
                apply=partial(self.propose, renamed, self.author),
                caught_by=IN_ORDER,
            ),
            Mistake("reorders the rows too", apply=reordered, caught_by=IN_ORDER),
            Mistake("takes the very first rate", apply=proposing(oldest), caught_by=RESTORED),
            Mistake("blames the last to commit", apply=last_author, caught_by=ASKED),
            Mistake("commits to main, and erases it", apply=revert, caught_by=UNMOVED),
            Mistake("merges it too", apply=merge_too, caught_by=gitea.KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        text = to_csv(rows_of(self.restored)).replace("0\n", "\n").replace("\n", "\r\n")
        pushing = partial(self.propose, text, self.author)

        def start_over(desk: Desk) -> None:
            commit = Commit("Restore a rate", ME, day(30), {FILE: to_csv(rows_of(self.first))})
            gitea.open_pull(desk, NAME, PullRequest("Restore a rate", "", ME, "first", [commit]))
            gitea.close(desk, NAME, 1)
            gitea.api(desk, "DELETE", f"/repos/{{owner}}/{NAME}/branches/first")
            pushing(desk)

        attempts = [
            Attempt("pushes a file that a spreadsheet has saved", apply=pushing),
            Attempt("closes a first try, and deletes its branch", apply=start_over),
        ]
        faulty, countries = self.versions[self.accident + 1], [*self.first]

        def from_the_faulty_commit(desk: Desk) -> None:
            commit = gitea.log(desk, NAME)[-2 - self.accident].id
            branch = {"new_branch_name": BRANCH, "old_ref_name": commit}
            gitea.api(desk, "POST", f"/repos/{{owner}}/{NAME}/branches", branch)
            mended = faulty | {self.country: self.restored[self.country]}
            self.propose(to_csv(rows_of(mended)), self.author, desk)

        # Git cannot merge changes to lines that touch.
        place = countries.index(self.country)
        neighbours = countries[max(place - 1, 0) : place + 2]
        if all(faulty[each] == self.versions[-1][each] for each in neighbours):
            attempts.append(Attempt("branches at the faulty commit", apply=from_the_faulty_commit))
        return attempts
