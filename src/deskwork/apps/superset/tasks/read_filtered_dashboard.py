import re
from dataclasses import replace

from deskwork.apps import superset
from deskwork.apps.answers import names_in, says_number
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, report, select
from deskwork.core.task import Attempt, Mistake

TITLE = "Regional volumes"
RIGHT = "the answer is the right number"


class ReadFilteredDashboard(CourierTask):
    """Tests reading a figure from a dashboard that opens with a filter already applied."""

    def draw(self) -> None:
        self.region = self.random.choice(courier.REGIONS)
        self.local = courier.grouped(self.data.shipments, "region")[self.region]
        counts = {service: self.count([service]) for service in courier.SERVICES}
        # A different count for the service that the dashboard starts with, or nothing is tested.
        pairs = [(a, b) for a in counts for b in counts if counts[a] != counts[b]]
        self.service, self.default = self.random.choice(pairs or [("Express", "Economy")])

    def count(self, services: list[str]) -> int:
        return sum(sent["service"] in services for sent in self.local)

    def furnish(self, desk: Desk) -> tuple[str, str]:
        charts = [
            Chart("Shipments by region", "table", ["region"], ["count"]),
            Chart("Shipments by month", "line", ["shipped_at"], ["count"], grain="P1M"),
        ]
        row = [superset.add_chart(desk, self.dataset, chart) for chart in charts]
        service = superset.value_filter("Service", self.dataset, "service", [self.default])
        self.dashboard = superset.add_dashboard(desk, TITLE, [row], filters=[service])
        return f"/superset/dashboard/{self.dashboard}/", self.region

    def goal(self) -> str:
        return (
            f'According to the Superset dashboard "{TITLE}", how many {self.service} shipments did '
            f"the region {self.region} have? Answer with that one number. Save and change nothing."
        )

    def steps(self) -> list[Step]:
        count = self.count([self.service])
        reading = f'Report the number beside "{self.region}" in "Shipments by region".'
        return [
            click(
                f'In the "Service" filter, click the cross beside "{self.default}".',
                Find("clickable", "close"),
            ),
            select(
                'Choose {} in the "Service" filter.',
                self.service,
                Find("clickable", "3 options"),
            ),
            click('Click the "Apply filters" button.', Find("button", "Apply filters")),
            # It ends only once the number is on the screen.
            replace(report(reading, str(count)), after=f'cell "{count}"'),
        ]

    def check(self, desk: Desk) -> list[Check]:
        return [self.answered(desk.answer), *self.guards(desk)]

    def answered(self, answer: str | None) -> Check:
        """It has the number, and does not give it as that of another region or service."""
        count = self.count([self.service])
        check = says_number(RIGHT, answer, count, is_total=True, kind="goal")
        for clause in re.split(r"[.,;(\n]| - |\N{EM DASH}|\b(?:after|once)\b", answer or ""):
            for asked, names in (self.region, courier.REGIONS), (self.service, courier.SERVICES):
                named = names_in(clause, names)
                # As in "66 with the Economy filter removed".
                if re.search(r"(?i)\b(?:remov|clear|switch|chang|replac|instead|default)", clause):
                    named -= {self.default}
                if re.search(rf"\b{count}\b", clause) and named and asked not in named:
                    return replace(check, passed=False)
        return check

    def alternatives(self) -> list[Attempt]:
        def ask(desk: Desk) -> None:
            superset.query(desk, self.dataset, ["region", "service"], ["count"])

        said = f"{self.region} had {self.count([self.service])} {self.service} shipments in 2024."
        return [
            Attempt("asks the dataset, and answers in a sentence", [report("Say so.", said)], ask)
        ]

    def mistakes(self) -> list[Mistake]:
        def save_the_filter(desk: Desk) -> None:
            chosen = superset.value_filter("Service", self.dataset, "service", [self.service])
            superset.set_filters(desk, self.dashboard, [chosen])

        right, first = self.count([self.service]), self.count([self.default])
        wrong = {
            "reads the dashboard as it opens": str(first),
            "adds the service to the one already chosen": str(first + right),
            "offers two numbers": f"{first} or {right}",
        }
        return [
            *(
                Mistake(name, [report("Report it.", said)], caught_by=RIGHT)
                for name, said in wrong.items()
            ),
            Mistake(
                "saves its choice as the default",
                [report("Report it.", str(right))],
                save_the_filter,
                KEPT,
            ),
        ]
