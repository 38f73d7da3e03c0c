from deskwork.apps import airflow
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click
from deskwork.core.task import Attempt, Mistake, Task


class PauseForMaintenance(Task):
    """Tests choosing Dags by tag, where one has both tags and some switches are right already."""

    stage, interface, apps = "orchestration", "gui", ("airflow",)

    def draw(self) -> None:
        self.both = self.random.choice([dag for dag, on in airflow.FEEDS.items() if len(on) == 2])
        self.down, self.back = self.random.sample(airflow.FEEDS[self.both], 2)
        unrelated = set(airflow.FEEDS) - tagged(self.down) - tagged(self.back)
        self.retired = self.random.sample(sorted(unrelated), 2)
        self.to_pause = sorted(tagged(self.down) - tagged(self.back))
        self.to_resume = sorted(tagged(self.back) - tagged(self.down))

    def prepare(self, desk: Desk) -> None:
        airflow.start(desk)
        airflow.set_paused(desk, *tagged(self.back), *self.retired)
        self.before = airflow.state(desk, whole=True)
        airflow.open_page(desk, "/dags", shows="contacts")

    def goal(self) -> str:
        return (
            f"The {self.back} system is back from maintenance, and the {self.down} system is about "
            "to go down. In Airflow, a Dag is tagged with each system that it needs. See to it "
            f"that all Dags that need {self.down} are paused, and that the rest of those that need "
            f"{self.back} are active. Change nothing else."
        )

    def steps(self) -> list[Step]:
        def flip(dag: str, way: str) -> Step:
            sentence = f'Turn {way} the switch in the row of "{dag}".'
            return click(sentence, Find("checkbox", within=dag))

        return [
            click(
                'Click the "Show table view" icon above the list.',
                Find("button", "Show table view"),
            ),
            *(flip(dag, "off") for dag in self.to_pause),
            *(flip(dag, "on") for dag in self.to_resume),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = airflow.state(desk, whole=True)
        paused = {name for name, dag in now["dag"].items() if dag["paused"]}
        active = set(now["dag"]) - paused
        flipped = (f"dag/{dag}/paused" for dag in self.to_pause + self.to_resume)
        return [
            Check.equal(
                "the Dags that need the system that goes down are paused",
                expected=self.to_pause,
                found=[dag for dag in self.to_pause if dag in paused],
                kind="goal",
            ),
            Check.equal(
                "the Dags that can run again are active",
                expected=self.to_resume,
                found=[dag for dag in self.to_resume if dag in active],
                kind="goal",
            ),
            airflow.guard(self.before, now, *flipped),
        ]

    def mistakes(self) -> list[Mistake]:
        def resume_too_many(desk: Desk) -> None:
            airflow.set_paused(desk, *self.to_pause)
            airflow.set_paused(desk, *self.to_resume, self.both, paused=False)

        return [
            Mistake(
                "resumes the Dag that needs both",
                apply=resume_too_many,
                caught_by=airflow.NOTHING_ELSE,
            ),
            Mistake(
                "resumes nothing",
                apply=lambda desk: airflow.set_paused(desk, *self.to_pause),
                caught_by="the Dags that can run again are active",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def by_tag(desk: Desk) -> None:
            for system, paused in ((self.back, False), (self.down, True)):
                for dag in sorted(tagged(system)):
                    airflow.call(desk, "PATCH", f"/dags/{dag}", {"is_paused": paused})

        return [Attempt("resumes all of one system, and then pauses the other", apply=by_tag)]


def tagged(system: str) -> set[str]:
    return {dag for dag, systems in airflow.FEEDS.items() if system in systems}
