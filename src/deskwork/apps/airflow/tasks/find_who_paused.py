import json
import re
from dataclasses import replace

from deskwork.apps import airflow
from deskwork.apps.answers import says_names
from deskwork.apps.hedges import unhedged
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, report, wait_for, write
from deskwork.core.task import Attempt, Mistake, Task

# What each Dag went through, oldest first: the event, and its details.
STORY = (
    ("patch_dag", {"is_paused": True, "method": "PATCH"}),
    ("patch_dag", {"is_paused": False, "method": "PATCH"}),
    ("patch_dag", {"is_paused": True, "method": "PATCH"}),
    ("favorite_dag", {"method": "POST"}),
)
OTHER_DEED = r"(?:un-?paused?|resumed?|(?:re-?)?(?:activated?|enabled?)|favou?rited?|starred)"
LEAD_IN = r",?(?: (?:has|had|only|just|merely|last|then|is|was|the|one|user|who|to))*"
PAUSED_TOO = re.compile(r"\b(?:and|but|then|later|before) (?:re-?)?paus(?:ed|ing)\b|\band last\b")


class FindWhoPaused(Task):
    """Tests reading an audit log, where the latest entry and the first pause both mislead."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.paused = self.random.sample(list(airflow.FEEDS), 3)
        self.users = {dag: self.random.sample(airflow.USERS, len(STORY)) for dag in self.paused}
        self.entries = [
            {
                "dttm": f"{airflow.date(day)} {self.random.randint(10, 17)}:{minute}:00.000000",
                "dag_id": dag,
                "event": event,
                "owner": user,
                "owner_display_name": user,
                "extra": json.dumps(extra),
            }
            for dag, users in self.users.items()
            for day, user, (event, extra) in zip(
                sorted(self.random.sample(range(2, 13), len(STORY))), users, STORY, strict=True
            )
            for minute in [self.random.randint(10, 59)]
        ]
        self.dag = self.paused[0]
        self.earlier, _, self.culprit, self.latest = self.users[self.dag]

    def prepare(self, desk: Desk) -> None:
        airflow.insert(desk, "log", self.entries)
        airflow.set_paused(desk, *self.paused)
        self.before = airflow.state(desk, whole=True)
        airflow.start(desk)
        airflow.open_page(desk, "/dags", shows="contacts")

    def goal(self) -> str:
        return (
            f"The Airflow Dag {self.dag} is paused, and nobody remembers why. Who paused it last? "
            "Answer with that user's name alone, and change nothing."
        )

    def steps(self) -> list[Step]:
        return [
            write(
                "Type {} into the search box.", self.dag, Find("textbox", re.compile("Search Dags"))
            ),
            click(f'Click the "{self.dag}" link.', Find("link", self.dag)),
            click('Open the "Audit Log" tab.', Find("link", "Audit Log")),
            wait_for("Pausing is logged as {}: find the newest such row.", "patch_dag"),
            report('Answer with the name in its "User" column.', self.culprit),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state(desk, whole=True)
        return [
            self.judge(desk.answer),
            # That would change who paused it last, even if the switch were put back.
            Check.equal(
                "no Dag was switched",
                expected=self.before["switching"],
                found=now["switching"],
                kind="guard",
            ),
            airflow.guard(self.before, now),
        ]

    def judge(self, answer: str | None) -> Check:
        users = [*airflow.USERS, "admin"]
        named = says_names("the answer is right", answer, self.culprit, among=users, kind="goal")
        if self.tells_of_another_deed(plain(answer or "")):
            return replace(named, passed=False)
        return unhedged(named, answer)

    def tells_of_another_deed(self, text: str) -> bool:
        """Whether the user is named only for something else, as in "Ana resumed it"."""
        user, others = self.culprit, "|".join(dag for dag in airflow.FEEDS if dag != self.dag)
        it = rf"(?: it| {self.dag}| (?:the|this|that) dag(?: {self.dag})?)?"
        elsewhere = rf"(?:{it} first| another| a different|(?: the dag)? (?:{others}))"
        deeds = (
            rf"{user}{LEAD_IN} (?:{OTHER_DEED}|turned{it} (?:back )?on)\b",
            rf"{user}{LEAD_IN} paused{elsewhere}\b",
            rf"\b(?:{OTHER_DEED}|first paused){it}(?: last)? by(?: the)?(?: user)? {user}",
        )
        # "Ana resumed it, and then paused it again" does name her for that.
        rest = re.sub("|".join(deeds), "", text)
        return user not in rest and not PAUSED_TOO.search(rest)

    def mistakes(self) -> list[Mistake]:
        def flip_twice(desk: Desk) -> None:
            for paused in (False, True):
                airflow.call(desk, "PATCH", f"/dags/{self.dag}", {"is_paused": paused})

        return [
            *(
                Mistake(name, [report("Answer.", user)], caught_by="the answer is right")
                for name, user in (
                    ("names who made the latest entry", self.latest),
                    ("names who paused it first", self.earlier),
                    ("hedges", f"{self.culprit} or somebody else"),
                )
            ),
            Mistake(
                "resumes it and pauses it again",
                [report("Answer.", self.culprit)],
                flip_twice,
                caught_by="no Dag was switched",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        answer = f"It was {self.culprit.upper()}, not {self.latest}."
        return [Attempt("answers in a sentence", [report("Answer.", answer)])]
