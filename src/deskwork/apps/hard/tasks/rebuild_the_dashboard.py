import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from glob import escape

from deskwork.apps import postgres, rt, superset
from deskwork.apps.hard import moves
from deskwork.apps.hard.amounts import differences
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.people import PRODUCT
from deskwork.apps.hard.places import in_picture, on_ticket, on_wiki
from deskwork.apps.hard.review_board.panels import Filter, Panel, draw_panels, facts
from deskwork.apps.hard.review_board.printout import printout
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.apps.superset.charts import VIZ_TYPES, saved_chart
from deskwork.apps.superset.contents import Item, well_formed
from deskwork.apps.superset.dashboards import chart_rows, layout_of, shown_rows
from deskwork.apps.tables import Row
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Step, wait_for
from deskwork.core.task import Attempt, Mistake

PAGE, TITLE, LAID_OUT = "The trading review", "Trading review", "the charts stand as they did"
SUPERSET = f"http://localhost:{superset.PORT}"
# Other data. No order leaves its month, but a period that ends today loses April's.
# Some orders and customers get new numbers, as the coming ones will.
_THINNING = """delete from marts.fct_orders where order_id % 3 = 0;
update marts.fct_orders set order_id = order_id + 1000000 where order_id % 10 = 1;
update marts.fct_orders set customer_id = customer_id + 1000000 where customer_id % 10 = 1;
update marts.fct_orders set placed_on = placed_on + 20 where placed_on >= '2025-04-01'"""
# A night leaves the tables fct_* as they are, so nobody may fit them to the printout by hand.
_MAY_CHANGE = [glob.replace("marts.*", "marts.[!f]*") for glob in DERIVED]


class RebuildTheDashboard(Job):
    """Tests working out what each chart in a picture measures, from its figures."""

    stage = "visualization"

    def plan(self) -> None:
        rows = facts(self.company.sources)
        self.panels = draw_panels(self.random, self.by_size(2, 6, 10))
        self.rows = [self.panels[n : n + 2] for n in range(0, len(self.panels), 2)]
        self.values = {panel.title: panel.values(rows) for panel in self.panels}
        self._fewer = [row for row in rows if row["order_id"] % 3]
        picture = printout(self.rows, self.values)
        self.company.add_page(PAGE, {"review.png": picture})
        self.picture = in_picture("review.png", picture, [*self.values])
        self.dataset = self.company.dashboards.dataset_id("fct_orders")
        self.assign(
            "Reporting", PRODUCT, "The trading review is gone",
            "The meeting is tomorrow. Please make the dashboard again from my printout on the "
            "wiki, and publish it: the same titles, kinds of chart, places and figures. Build on "
            "the same dataset, so that it follows the data as it did. Colours and number formats "
            "do not matter.",
        )  # fmt: skip

    def steps(self) -> list[Step]:
        def calling(sentence: str, path: str, body: object, method: str = "POST") -> list[Step]:
            request = f"curl -fsX {method} {SUPERSET}/api/v1/{path} -o /dev/null --json"
            return moves.finishing(sentence, f"{request} {shlex.quote(json.dumps(body))}")

        def trying(panel: Panel, filters: int) -> Step:
            return moves.query(
                f'Compare "{panel.title}" with {{}}.',
                f"select {panel.dimension}, {panel.measure.sql} from marts.fct_orders "
                f"where {_condition(panel.filters[:filters])} group by 1",
            )

        def making(panel: Panel) -> list[Step]:
            chart = saved_chart(self.dataset, panel.chart())
            del chart["query_context"]
            return [
                trying(panel, 1),
                trying(panel, len(panel.filters)),
                *calling("That fits. Save the chart with {}.", "chart/", chart),
            ]

        saved = self.company.dashboards
        numbers = iter(range(len(saved.charts) + 1, 1000))
        layout = layout_of([[next(numbers) for _ in row] for row in self.rows])
        page = f"dashboard/{len(saved.dashboards) + 1}"
        placing = {"json_metadata": json.dumps({"positions": layout})}
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, "Dashboards", "Metrics", PAGE),
            *moves.in_terminal(
                *(step for panel in self.panels for step in making(panel)),
                *calling(
                    "Make the dashboard with {}.",
                    "dashboard/",
                    {"dashboard_title": TITLE, "published": True},
                ),
                *calling("Lay it out with {}.", page, placing, "PUT"),
            ),
            moves.go("Look at it, at {}.", f"{SUPERSET}/superset/{page}/"),
            wait_for("Wait until it shows {}.", self.panels[0].title),
            *moves.answer(self.ticket, "The dashboard is back."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        contents = cache(partial(superset.Contents.of, desk))

        @cache
        def titles() -> dict[str, str]:
            return _titles(contents().find("dashboard", TITLE))

        def saved_name(panel: Panel) -> str:
            return next((name for name in titles() if titles()[name] == panel.title), panel.title)

        def faults(panel: Panel) -> list[str]:
            chart = contents().get("chart", saved_name(panel))
            if (chart.details["type"], chart.details["dataset"]) != (
                VIZ_TYPES[panel.kind],
                self.dataset,
            ):
                return [f"it is no {panel.kind} on fct_orders"]
            drawn = superset.drawn(desk, chart)
            return _differences(panel, self.values[panel.title], drawn.readable()) or [
                f"on other data, {difference}"
                for difference in _differences(
                    panel,
                    panel.values(self._fewer),
                    postgres.typed_rows(desk, drawn.sql, after=_THINNING),
                )
            ]

        def layout() -> list[list[str]]:
            with well_formed("the layout"):
                dashboard = contents().get("dashboard", TITLE)
                if _is_in_tabs(dashboard):
                    raise UnreadableError("its charts are spread over several tabs")
                return [[titles().get(name, name) for name in row] for row in shown_rows(dashboard)]

        asked = on_ticket(self.ticket, "the same titles, kinds of chart, places and figures")
        sources = [asked, self.picture, on_wiki(PAGE, "each has filters of its own")]
        goal = partial(Check.equal, kind="goal", source=sources)
        new = [f"dashboard {TITLE}"]
        with suppress(UnreadableError):
            names = map(saved_name, self.panels)
            new += [
                f"chart {escape(n)}" for n in names if not self.superset_before.find("chart", n)
            ]
        new += [f"dataset fct_orders/{part}" for part in self._added_parts(contents)]
        return [
            *(nothing_wrong(_goal(p), partial(faults, p), *sources) for p in self.panels),
            goal(LAID_OUT, expected=[[p.title for p in row] for row in self.rows], found=layout),
            goal(
                "it is published",
                expected=True,
                found=lambda: bool(contents().get("dashboard", TITLE).details["published"]),
                weight=0.5,
            ),
            self.is_resolved(desk),
            no_harm(
                "the dashboard gives its charts no other filters",
                lambda: _overrides(contents().find("dashboard", TITLE)),
                *sources,
            ),
            self.keeps_code(desk, "dbt/models/*"),
            *self.guards(desk, databases=_MAY_CHANGE, saved=new),
        ]

    def _added_parts(self, now: Callable[[], superset.Contents]) -> list[str]:
        """The dataset's new saved metrics and calculated columns."""
        old = self.superset_before.get("dataset", "fct_orders").details
        with suppress(UnreadableError):
            new = now().get("dataset", "fct_orders").details
            return [
                f"{part}/{escape(name)}"
                for part in ("metrics", "columns")
                for name in new[part].keys() - old[part].keys()
            ]
        return []

    def solve(
        self, desk: Desk, charts: Mapping[str, superset.Chart], rows: Sequence[Sequence[Panel]] = ()
    ) -> None:
        ids = {
            p.title: superset.add_chart(desk, self.dataset, charts.get(p.title) or p.chart())
            for p in self.panels
        }
        superset.add_dashboard(desk, TITLE, [[ids[p.title] for p in r] for r in rows or self.rows])
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        first = self.panels[0]
        cases = " ".join(
            f"when '{key}' then {value:.2f}" for key, value in self.values[first.title].items()
        )
        typed = replace(first.chart(), metrics=[f"MAX(case {first.dimension} {cases} end)"])
        mirrored = [row[::-1] for row in self.rows]
        return [
            Mistake(
                "types the figures in",
                apply=partial(self.solve, charts={first.title: typed}),
                caught_by=_goal(first),
            ),
            Mistake(
                "swaps left and right",
                apply=partial(self.solve, charts={}, rows=mirrored),
                caught_by=LAID_OUT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        rounded = {
            p.title: replace(p.chart(), metrics=[f"ROUND({p.measure.sql}, {p.measure.places})"])
            for p in self.panels
        }
        inside = {
            p.title: replace(
                p.chart(),
                metrics=[f"{p.measure.sql} FILTER (WHERE {_condition(p.filters)})"],
                filters=[],
            )
            for p in self.panels
        }
        return [
            Attempt("rounds as the printout does", apply=partial(self.solve, charts=rounded)),
            Attempt("filters inside the metrics", apply=partial(self.solve, charts=inside)),
        ]


def _condition(filters: Sequence[Filter]) -> str:
    return " and ".join(
        f"{each.column} {each.operator.replace('==', '=')} "
        + repr(each.value).replace("[", "(").replace("]", ")")
        for each in filters
    )


def _goal(panel: Panel) -> str:
    return f'the chart "{panel.title}" is back'


def _is_in_tabs(dashboard: Item, key: str = "ROOT_ID") -> bool:
    """One tab that holds them all shows them as they were printed."""
    part = dashboard.details["layout"].get(key, {})
    filled = [child for child in part.get("children", ()) if chart_rows(dashboard, child)]
    is_split = part.get("type") == "TABS" and len(filled) > 1
    return is_split or any(_is_in_tabs(dashboard, child) for child in filled)


def _titles(dashboard: Item | None) -> dict[str, str]:
    """The titles that it gives its charts, by the names that they are saved under."""
    if not dashboard:
        return {}
    with well_formed("the dashboard"):
        names = {number: name for name, number in dashboard.details["charts"].items()}
        parts = (part for part in dashboard.details["layout"].values() if isinstance(part, dict))
        return {
            names[meta["chartId"]]: meta["sliceNameOverride"].strip()
            for meta in (part.get("meta") or {} for part in parts)
            if meta.get("sliceNameOverride") and meta.get("chartId") in names
        }


def _overrides(dashboard: Item | None) -> list[str]:
    """What makes it show, when it opens, something other than its charts as they are saved."""
    if not dashboard:
        return []
    with well_formed("the dashboard"):
        return [
            f"the filter {each.get('name')}"
            for each in dashboard.details["filters"]
            if any(((each.get("defaultDataMask") or {}).get("extraFormData") or {}).values())
        ]


def _differences(panel: Panel, right: Mapping[str, Decimal], rows: Sequence[Row]) -> list[str]:
    """Each row must have one name and one figure, which may be rounded as it was printed."""
    found = {}
    for row in rows:
        names = [value for value in row.values() if isinstance(value, str)]
        figures = [value for value in row.values() if isinstance(value, int | float | Decimal)]
        if len(names) == 1 and len(row) == 2 and None in row.values():
            continue  # A metric that filters has no figure for a group that it leaves out.
        if len(names) != 1 or len(figures) != 1 or not Decimal(figures[0]).is_finite():
            return [f"it has the row {row}"]
        found[names[0]] = Decimal(figures[0])
    return differences(
        {(key,): value for key, value in right.items()},
        {(key,): value for key, value in found.items()},
        Decimal("0.6").scaleb(-panel.measure.places),
    )
