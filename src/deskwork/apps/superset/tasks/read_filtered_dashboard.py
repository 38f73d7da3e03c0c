from dataclasses import replace

from deskwork.apps import superset
from deskwork.apps.answers import says_number
from deskwork.apps.superset import Chart, courier
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, report, select
from deskwork.core.task import Mistake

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
        dashboard = superset.add_dashboard(desk, TITLE, [row], filters=[service])
        return f"/superset/dashboard/{dashboard}/", self.region

    def goal(self) -> str:
        return (
            f'According to the Superset dashboard "{TITLE}", how many {self.service} shipments did '
            f"the region {self.region} have? Answer with the number. Change nothing that is saved."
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
        return [
            says_number(RIGHT, desk.answer, self.count([self.service])),
            *self.rest_is_unchanged(desk, superset.Contents.of(desk)),
        ]

    def mistakes(self) -> list[Mistake]:
        wrong = {
            "reads the dashboard as it opens": [self.default],
            "adds the service to the one already chosen": [self.default, self.service],
        }
        return [
            Mistake(name, [report("Report it.", str(self.count(services)))], caught_by=RIGHT)
            for name, services in wrong.items()
        ]
