from functools import partial

from deskwork.apps import superset
from deskwork.apps.superset import Chart, courier, moves
from deskwork.apps.superset.contents import KEPT
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake

CHART = "Punctuality by depot"
METRIC = "on_time_rate"
# Its label and its format would change what the chart shows.
FREE = ("expression", "description")
RIGHT = "the chart shows the right rates"
ELSEWHERE = "the metric is right by service, on other data"


class MendMetric(CourierTask):
    """Tests mending a saved metric that has two faults: whole-number division, and its base."""

    def draw(self) -> None:
        self.grace = self.random.randint(1, 3)
        self.in_time = f"transit_days <= promised_days + {self.grace}"
        self.hits = f"SUM(status = 'delivered' AND {self.in_time})"

    def furnish(self, desk: Desk) -> tuple[str, str]:
        self.define(desk, "SUM(transit_days <= promised_days) / COUNT(*)")
        chart = Chart(CHART, "table", ["depot"], [METRIC])
        self.chart = superset.add_chart(desk, self.dataset, chart)
        return "/chart/list/", CHART

    def goal(self) -> str:
        return (
            f'The Superset chart "{CHART}" shows 0 for every depot. Mend the saved metric that it '
            "uses. The metric should be a share from 0 to 1, not rounded: of the shipments whose "
            "status is delivered, those that took no longer than promised, with "
            f"{self.grace * 24} hours of grace. Add or change nothing else, not even the chart."
        )

    def steps(self) -> list[Step]:
        return [
            click('Click "Datasets" in the top bar.', Find("button", "Datasets")),
            *moves.edit_dataset("shipments"),
            click('Open the "Metrics" tab.', Find("tab", "Metrics 2")),
            click(
                f'Expand the row for "{METRIC}" with the button at its left.',
                Find("button", "Expand row", within="promised_days"),
            ),
            write(
                'Replace the text in the editor under "SQL expression" with {}.',
                f"1.0 * {self.hits} / SUM(status = 'delivered')",
                moves.EDITOR,
            ),
            *moves.save_dataset(),
        ]

    def rates(self, data: courier.Warehouse, column: str) -> list[tuple[str, float]]:
        delivered = courier.grouped(data.shipments, "status")["delivered"]
        delays = {
            key: [sent["transit_days"] - sent["promised_days"] for sent in group]
            for key, group in courier.grouped(delivered, column).items()
        }
        return [
            (key, sum(delay <= self.grace for delay in days) / len(days))
            for key, days in delays.items()
        ]

    def check(self, desk: Desk) -> list[Check]:
        other = self.other_data()
        by = partial(superset.query, desk, self.dataset, metrics=[METRIC])
        same = partial(superset.same_values, places=12, strict=True, kind="goal")
        return [
            same(
                RIGHT,
                expected=self.rates(self.data, "depot"),
                found=lambda: superset.drawn(desk, superset.Contents.of(desk).get("chart", CHART)),
            ),
            same(
                ELSEWHERE,
                expected=self.rates(other, "service"),
                found=lambda: other.rerun(desk, by(["service"])),
            ),
            # Whoever edits the dataset from the chart's page may save the chart as it is.
            *self.guards(
                desk,
                but=[f"dataset shipments/metrics/{METRIC}/{part}" for part in FREE],
                resaved={CHART: ()},
            ),
        ]

    def define(self, desk: Desk, expression: str) -> None:
        superset.set_metrics(desk, self.dataset, {METRIC: expression})

    def mistakes(self) -> list[Mistake]:
        wrong = {
            "still divides whole numbers": f"{self.hits} / SUM(status = 'delivered')",
            "rounds finely": f"ROUND(1.0 * {self.hits} / SUM(status = 'delivered'), 6)",
            "counts returned shipments too": f"AVG({self.in_time})",
            "leaves out the last day of grace": (
                f"AVG(CASE WHEN status = 'delivered' THEN {self.in_time.replace('<=', '<')} END)"
            ),
        }

        def beside_it(desk: Desk) -> None:
            right = f"1.0 * {self.hits} / SUM(status = 'delivered')"
            superset.set_metrics(desk, self.dataset, {METRIC: right, f"{METRIC}_2": right})

        def shown_rounded(desk: Desk) -> None:
            self.define(desk, f"1.0 * {self.hits} / SUM(status = 'delivered')")
            path = f"dataset/{self.dataset}"
            metrics = [
                {key: one[key] for key in ("id", "metric_name", "expression")}
                | ({"d3format": ",d"} if one["metric_name"] == METRIC else {})
                for one in superset.call(desk, path)["result"]["metrics"]
            ]
            superset.call(desk, path, {"metrics": metrics}, "PUT")

        days = " ".join(f"WHEN '{name}' THEN {n}" for name, n in courier.PROMISED_DAYS.items())
        hits = self.hits.replace("promised_days", f"CASE service {days} END")
        by_service = partial(self.define, expression=f"1.0 * {hits} / SUM(status = 'delivered')")
        return [
            Mistake("spells out today's promises", apply=by_service, caught_by=ELSEWHERE),
            *(
                Mistake(n, apply=partial(self.define, expression=e), caught_by=RIGHT)
                for n, e in wrong.items()
            ),
            Mistake("rounds by the metric's format", apply=shown_rounded, caught_by=KEPT),
            Mistake("leaves a second metric", apply=beside_it, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        average = f"AVG(CASE WHEN status = 'delivered' THEN {self.in_time} END)"

        def and_save_the_chart(desk: Desk) -> None:
            self.define(desk, average)
            # The browser writes out defaults such as this.
            chart = Chart(CHART, "table", ["depot"], [METRIC], looks={"show_cell_bars": True})
            superset.replace_chart(desk, self.chart, self.dataset, chart)

        return [Attempt("takes an average, and saves the chart as it is", apply=and_save_the_chart)]
