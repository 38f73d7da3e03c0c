"""What is saved in Superset, which starts only when it is first used."""

import json
import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from deskwork.apps import superset
from deskwork.apps.hard.warehouse import SCRIPTS
from deskwork.apps.superset.charts import saved_chart
from deskwork.apps.superset.dashboards import layout_of
from deskwork.core.desk import Desk


@dataclass
class Dataset:
    schema: str
    # A virtual dataset's query.
    sql: str = ""
    # Saved metrics and calculated columns, each with its expression.
    metrics: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    description: str = ""


@dataclass
class Dashboards:
    """Everything is kept by its name, and gets its id from its place, counted from 1."""

    datasets: dict[str, Dataset]
    # Each with the name of its dataset.
    charts: dict[str, tuple[str, superset.Chart]]
    # Rows of charts' names.
    dashboards: dict[str, list[list[str]]]
    # SQL Lab's saved queries.
    queries: dict[str, str]
    # Of some dashboards, the filters, as `superset.value_filter` makes them.
    filters: dict[str, list[dict[str, object]]] = field(default_factory=dict)

    @classmethod
    def healthy(cls) -> "Dashboards":
        given = tomllib.loads((Path(__file__).parent / "dashboards.toml").read_text())
        datasets = {}
        for relation, settings in given["datasets"].items():
            schema, name = relation.split(".")
            datasets[name] = Dataset(schema, **settings)
        charts = {
            name: (settings.pop("dataset"), superset.Chart(name, **settings))
            for name, settings in given["charts"].items()
        }
        return cls(datasets, charts, given["dashboards"], given["queries"])

    def dataset_id(self, name: str) -> int:
        return [*self.datasets].index(name) + 1

    def chart_id(self, name: str) -> int:
        return [*self.charts].index(name) + 1

    def lay_out(self, desk: Desk) -> None:
        contents = {
            "datasets": [{"name": name, **asdict(each)} for name, each in self.datasets.items()],
            "charts": [saved_chart(self.dataset_id(on), each) for on, each in self.charts.values()],
            "dashboards": [self._dashboard(title) for title in self.dashboards],
            "queries": self.queries,
        }
        script = (SCRIPTS / "fill_superset.py").read_text()
        desk.run(["/opt/hard/bin/python", "-I", "-c", script], stdin=json.dumps(contents))
        superset.start(desk, lazy=True)

    def _dashboard(self, title: str) -> dict[str, object]:
        rows = [[*map(self.chart_id, row)] for row in self.dashboards[title]]
        metadata = {"native_filter_configuration": self.filters.get(title, [])}
        return {
            "dashboard_title": title,
            "position_json": json.dumps(layout_of(rows)),
            "json_metadata": json.dumps(metadata),
            "charts": [chart for row in rows for chart in row],
        }
