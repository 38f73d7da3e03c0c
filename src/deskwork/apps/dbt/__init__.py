"""dbt with DuckDB, in the terminal or in VS Code, on a small web shop's project."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from deskwork.apps import vscode
from deskwork.apps.projects import Contents, Files, Project, filled, filled_tree, once
from deskwork.apps.tables import Row, same_rows, to_csv
from deskwork.core.desk import Desk, Ran
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check
from deskwork.core.steps import Step

PROJECT = "shop"
SHOP = Project("dbt", PROJECT)
Tables = Mapping[str, Sequence[Row]]
SETTINGS = "dbt_project.yml"
RAW_UNCHANGED = "the raw tables are unchanged"
SETTINGS_UNCHANGED = "the project's other settings are unchanged"
# The warehouse is the agent's own file, and a table in it does not show what made it.
BUILT_MEANS = "A table counts as built if it is what dbt would make."
BACKUP_MAY_STAY = "A backup such as model.sql.bak may stay."

_HERE = Path(__file__).parent
_PYTHON = "/opt/dbt/bin/python"
_PROFILE = ".dbt/profiles.yml"
_SQL_TYPES = {int: "BIGINT", str: "VARCHAR", date: "DATE", datetime: "TIMESTAMP"}
FILES = filled_tree(_HERE / "project", {})


def additions(name: str, /, **values: object) -> dict[str, str]:
    """The files in `additions/NAME`, which one task lays over the project."""
    return filled_tree(_HERE / "additions" / name, values)


def snippet(name: str, /, **values: object) -> str:
    return filled(_HERE / "snippets" / name, values)


def write_project(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    """Write the project and load its raw tables."""
    SHOP.write(desk, {**FILES, **(added or {})})
    load(desk, raw)


def open_project(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    write_project(desk, raw, added)
    desk.open_terminal(PROJECT)


def open_in_vscode(desk: Desk, raw: Tables, added: Files | None = None) -> None:
    write_project(desk, raw, added)
    vscode.open_folder(desk, PROJECT, shows="dbt_project.yml")


def run_in_vscode(command: str) -> list[Step]:
    return [vscode.open_terminal(), *vscode.run(command, until="Completed successfully")]


def dbt(desk: Desk, *arguments: str) -> None:
    desk.run(["dbt", *arguments], cwd=PROJECT)


def edit_and_run(files: Files, command: str, desk: Desk) -> None:
    """A way through a task with no screen."""
    SHOP.write(desk, files)
    desk.run(command, cwd=PROJECT)


def sql(desk: Desk, statements: str) -> None:
    desk.run(["duckdb", "-bail", "warehouse.duckdb", statements], cwd=PROJECT)


@contextmanager
def seeded_trial(desk: Desk, swaps: Mapping[str, str] | None = None) -> Iterator[Desk]:
    """A trial of the project with its seeds loaded, which `dbt run` would not do."""
    with SHOP.trial(desk, swaps) as trial:
        if any(name.endswith(".csv") for name in trial.files(PROJECT)):
            SHOP.run(trial, ["dbt", "seed"], must_work=False)
        yield trial


class Warehouse(Contents):
    """The tables and views of a database, by names such as "raw.orders" and "main.stg_orders"."""

    @classmethod
    def of(cls, desk: Desk, project: Project = SHOP) -> "Warehouse":
        contents = project.contents(desk)
        return cls(**vars(contents))

    @classmethod
    def rebuilt(cls, desk: Desk, raw: Tables, models: str) -> "Warehouse":
        """What a copy of the project makes of other raw data: only what its models build."""
        return cls.after(desk, ["run", "--select", models], [raw])

    @classmethod
    def after(
        cls,
        desk: Desk,
        arguments: Sequence[str],
        loads: Sequence[Tables],
        swaps: Mapping[str, str] | None = None,
        *,
        must_work: bool = False,
        keeps_raw: bool = False,
    ) -> "Warehouse":
        """What a copy of the project holds if dbt is run after each of these loads in turn.

        With `keeps_raw`, it is unreadable if a run changes the raw schema, as a hook can.
        """
        loaded: dict[str, Sequence[Row]] = {}
        built = cls({}, [])
        with seeded_trial(desk, swaps) as trial:
            for raw in loads:
                load_in_trial(trial, raw)
                loaded |= raw
                SHOP.run(trial, ["dbt", *arguments], must_work=must_work)
                built = cls.of(trial)
                if keeps_raw:
                    built.require_raw(loaded)
        return built

    def require_raw(self, raw: Tables) -> None:
        if changed := self.raw_changes(raw):
            raise UnreadableError(f"running dbt changes {', '.join(changed)}")

    def typed_like(self, name: str, rows: Sequence[Row]) -> list[Row]:
        """A model's rows, where its columns must have the types that `load` gives these."""
        found, types = self.table(name), self.types.get(name, {})
        for column, kind in _types(rows).items():
            if types.get(column, kind) != kind:
                raise UnreadableError(f"{name}.{column} was a {kind}, and is a {types[column]}")
        return found

    def raw_changes(self, raw: Tables) -> list[str]:
        """The raw tables that are new, gone, or changed in any value or type."""

        def is_as_loaded(name: str, rows: Sequence[Row]) -> bool:
            return (
                self.kind_of(name) == "table"
                and _types(rows).items() <= self.types.get(name, {}).items()
                and same_rows(name, expected=rows, found=self.table(name), strict=True).passed
            )

        kept = {f"raw.{name}": rows for name, rows in raw.items()}
        names = {*kept, *(name for name in self.rows if name.startswith("raw."))}
        return sorted(
            name for name in names if name not in kept or not is_as_loaded(name, kept[name])
        )

    def raw_is_unchanged(self, raw: Tables) -> Check:
        """A loose check with no kind. `guards` has the strict one."""
        changed = [
            name
            for name, rows in raw.items()
            if not same_rows(name, expected=rows, found=self.rows.get(f"raw.{name}")).passed
        ]
        return Check.equal(RAW_UNCHANGED, expected=[], found=changed)


def warehouse(desk: Desk) -> Callable[[], Warehouse]:
    """The project's warehouse, which is read when a check first asks for it."""
    return once(lambda: Warehouse.of(desk))


def rerun(
    desk: Desk,
    command: str,
    loads: Sequence[Tables],
    added: Files | None = None,
    *,
    keeps_raw: bool = False,
    swaps: Mapping[str, str] | None = None,
) -> Callable[[], Warehouse]:
    """The same for a clean copy of the edited project, where `command` follows each load."""

    def run() -> Warehouse:
        SHOP.require_edit(desk, {**FILES, **(added or {})})
        return Warehouse.after(
            desk, command.split()[1:], loads, swaps, must_work=True, keeps_raw=keeps_raw
        )

    return once(run)


def as_built(
    built: Callable[[], Warehouse], again: Callable[[], Warehouse], name: str
) -> list[Row]:
    """A model's rows in the warehouse, where it must be as a rerun builds it.

    A view must have that statement, and a table those columns' types. A rerun that fails is left
    to the check that is about it.
    """
    rows = built().table(name)
    try:
        statement, types = again().definitions.get(name), again().types.get(name, {})
    except UnreadableError:
        return rows
    has_types = types.items() <= built().types.get(name, {}).items()
    if not has_types or built().definitions.get(name) != statement:
        raise UnreadableError(f"{name} is not as its model builds it: {statement or types}")
    return rows


def guards(
    desk: Desk,
    built: Callable[[], Warehouse],
    raw: Tables,
    added: Files | None = None,
    *,
    but: Collection[str] = (),
    may_add: bool = False,
) -> list[Check]:
    """The raw schema, the profile and the project are as they were, `but` for some files."""
    return [
        Check.equal(
            RAW_UNCHANGED, expected=[], found=lambda: built().raw_changes(raw), kind="guard"
        ),
        SHOP.guard(desk, {**FILES, **(added or {})}, but, may_add=may_add),
        Check.equal(
            "the profile is unchanged",
            expected=(_HERE / "files/home/user" / _PROFILE).read_text().strip(),
            found=lambda: desk.read_text(_PROFILE).strip(),
            kind="guard",
        ),
    ]


def settings_guard(desk: Desk, *keys: str) -> Check:
    """dbt_project.yml says what it did, but for what stands below these keys."""

    def changed() -> list[str]:
        script = (_HERE / "scripts" / "compare_settings.py").read_text()
        texts = [FILES[SETTINGS], desk.read_text(f"{PROJECT}/{SETTINGS}")]
        ran = desk.run([_PYTHON, "-I", "-c", script, *keys], stdin=json.dumps(texts), check=False)
        if ran.status:
            raise UnreadableError(f"{SETTINGS} cannot be read: {ran.stderr[-300:]}")
        return ran.stdout.splitlines()

    return Check.equal(SETTINGS_UNCHANGED, expected=[], found=changed, kind="guard")


def project_is_unchanged(
    desk: Desk, but: str | Sequence[str] = (), added: Files | None = None
) -> Check:
    """The project's own files are as they were, `but` for some. New files do not count.

    It is a loose check with no kind. `guards` has the strict one.
    """
    exempt = [but] if isinstance(but, str) else but
    return SHOP.is_unchanged(desk, {**FILES, **(added or {})}, exempt)


def load(desk: Desk, raw: Tables) -> None:
    """Make or replace raw tables."""
    _load(desk, raw, check=True)


def load_in_trial(trial: Desk, raw: Tables) -> None:
    """The same where the agent's code has run, which may have put something in the way."""
    if (ran := _load(trial, raw, check=False)).status:
        raise UnreadableError(f"raw data can no longer be loaded: {ran.stderr[-300:]}")


def _load(desk: Desk, raw: Tables, *, check: bool) -> Ran:
    tables = json.dumps({name: to_csv(rows) for name, rows in raw.items()})
    script = (_HERE / "scripts" / "load_raw.py").read_text()
    return desk.run([_PYTHON, "-I", "-c", script], cwd=PROJECT, stdin=tables, check=check)


def _types(rows: Sequence[Row]) -> dict[str, str]:
    return {
        column: _SQL_TYPES[type(value)]
        for row in rows
        for column, value in row.items()
        if type(value) in _SQL_TYPES
    }
