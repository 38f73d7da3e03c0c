"""What the tasks on the courier's warehouse share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random

from deskwork.apps import superset
from deskwork.apps.superset import courier
from deskwork.apps.superset.contents import Contents, well_formed
from deskwork.apps.superset.settings import altered
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.task import Task

DATABASE = "Courier"
SAME_CHARTS = "the charts' other settings are kept"


class CourierTask(Task):
    """Starts with the warehouse connected, and with its table of shipments as a dataset."""

    stage, interface, apps = "visualization", "gui", ("superset",)

    def __init__(self, seed: int = 0) -> None:
        self.data = courier.Warehouse(Random(f"{self.id}:{seed}:data"))
        super().__init__(seed)

    def prepare(self, desk: Desk) -> None:
        superset.start(desk)
        desk.write(courier.FILE, self.data.image())
        address = f"sqlite:////home/user/{courier.FILE}"
        self.database = superset.add_database(desk, DATABASE, address, allow_file_upload=True)
        self.dataset = superset.add_dataset(desk, self.database, "shipments")
        path, shows = self.furnish(desk)
        self.before = Contents.of(desk)
        superset.open_page(desk, path, shows)

    @abstractmethod
    def furnish(self, desk: Desk) -> tuple[str, str]:
        """Add this task's own content. Return the first page's path, and some text on it."""

    def other_data(self) -> courier.Warehouse:
        """Data that the agent never saw, on which its SQL must be right too."""
        return courier.Warehouse(Random(f"{self.id}:{self.seed}:other"), renumbered=True)

    def guards(
        self,
        desk: Desk,
        *,
        but: Sequence[str] = (),
        table: str = "",
        resaved: Mapping[str, Sequence[str]] | None = None,
    ) -> list[Check]:
        """All is as it was, `but` for these paths in Superset and that new table.

        The charts in `resaved` may have been saved again, which writes out all their defaults.
        Each is given with those of its settings that may differ.
        """
        charts = resaved or {}

        def changed() -> list[str]:
            both = self.before, Contents.of(desk)
            with well_formed("a setting"):
                return [
                    f"{name}: {key}"
                    for name, free in charts.items()
                    for key in altered(*(c.get("chart", name).details["settings"] for c in both))
                    if key not in free
                ]

        saved = [f"chart {name}/{part}" for name in charts for part in ("params", "query_context")]
        checks = [
            self.before.unchanged(desk, but=[*but, *saved]),
            self.data.guard(desk, added=table),
        ]
        if charts:
            checks.append(Check.equal(SAME_CHARTS, expected=[], found=changed, kind="guard"))
        return checks

    def rest_is_unchanged(
        self, desk: Desk, now: Contents, *, but: str = "", additions: bool = True
    ) -> list[Check]:
        """A looser form of `guards`, for tasks whose checks have no kinds."""
        return [now.keeps(self.before, but=but, additions=additions), self.data.is_unchanged(desk)]
