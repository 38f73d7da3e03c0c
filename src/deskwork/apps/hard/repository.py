"""The team's repository, harbour/data: its files, its history, and changes to them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from fnmatch import fnmatchcase
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

Files = dict[str, str]

ORGANISATION, NAME = "harbour", "data"
_PROJECT = Path(__file__).parent / "project"
_REF = re.compile(r"""ref\(['"](\w+)['"]\)""")
# When each part was written, by whom, and what they said.
_HISTORY = [
    (date(2024, 8, 12), "amara", "Start the repository", "README.md .gitignore"),
    (date(2024, 8, 14), "bastian", "Copy the shop's tables", "load/_* load/db.py load/shop.py"),
    (date(2024, 8, 20), "mei", "Load the partners' files", "load/*"),
    (date(2024, 8, 26), "amara", "Set up dbt", "dbt/*_project.yml dbt/profiles.yml dbt/macros/*"),
    (date(2024, 9, 2), "tomas", "Stage the raw tables", "*/staging/*"),
    (date(2024, 9, 9), "tomas", "Convert to euros, and total the orders", "*/intermediate/*"),
    (date(2024, 9, 16), "yusuf", "Add the facts and dimensions", "*/dim_* */fct_* */marts.yml"),
    (date(2024, 9, 17), "bastian", "Run it all every night", "nightly"),
    (date(2024, 9, 30), "mei", "Add the ledger for Finance", "*/revenue_entries* */monthly_rev*"),
    (date(2024, 10, 22), "yusuf", "Add the trading reports", "*/marts/*"),
    (date(2024, 11, 12), "mei", "Report fees, refunds, margin and targets", "*/finance/*"),
    (date(2024, 12, 3), "tomas", "Add Marketing's models and audience", "*/marketing/* publish/*"),
    (date(2025, 1, 21), "bastian", "Add the reports for Operations", "*"),
]


class Change(NamedTuple):
    """A commit, of the repository or of its wiki. A file that is None is deleted."""

    day: date
    author: str
    message: str
    files: Mapping[str, str | bytes | None]


class Edit(NamedTuple):
    """Replace text that stands in a file exactly once. With no `old`, write the whole file."""

    path: str
    old: str
    new: str


def healthy_files() -> Files:
    paths = [p for p in sorted(_PROJECT.rglob("*")) if p.is_file() and p.suffix != ".pyc"]
    files = {path.relative_to(_PROJECT).as_posix(): path.read_text() for path in paths}
    return {".gitignore": files.pop("gitignore"), **files}


def first_commits(files: Files) -> Iterator[Change]:
    left = dict(files)
    for day, author, message, globs in _HISTORY:
        paths = [p for p in left if any(fnmatchcase(p, glob) for glob in globs.split())]
        yield Change(day, author, message, {path: left.pop(path) for path in paths})


def edited(files: Files, *edits: Edit) -> Files:
    files = dict(files)
    for path, old, new in edits:
        if old and files[path].count(old) != 1:
            raise ValueError(f"{path} holds {old!r} {files[path].count(old)} times")
        files[path] = files[path].replace(old, new) if old else new
    return files


class Model(NamedTuple):
    path: str
    # Such as "marts.fct_orders".
    relation: str
    parents: list[str]


def models(files: Files) -> dict[str, Model]:
    """By name, each after its parents. A model's schema is its folder."""
    found = {}
    for name, text in files.items():
        if (path := PurePosixPath(name)).match("dbt/models/*/*.sql"):
            found[path.stem] = Model(name, f"{path.parent.name}.{path.stem}", _REF.findall(text))
    order = TopologicalSorter({name: model.parents for name, model in found.items()})
    return {name: found[name] for name in order.static_order()}


def compiled(files: Files) -> Iterator[tuple[Model, str, str]]:
    """Each model with "view" or "table", and its query. It knows only plain models."""
    known, settings = models(files), {}
    jinja = Environment(undefined=StrictUndefined)
    jinja.globals |= {
        "ref": lambda name: known[name].relation,
        "source": lambda schema, table: f"{schema}.{table}",
        "config": lambda **given: settings.update(given) or "",
    }
    macros = "".join(text for path, text in files.items() if path.startswith("dbt/macros/"))
    jinja.globals |= vars(jinja.from_string(macros).module)
    for model in known.values():
        settings.clear()
        query = jinja.from_string(files[model.path]).render()
        usual = "view" if model.relation.startswith("staging.") else "table"
        yield model, settings.get("materialized", usual), query


def build_sql(files: Files) -> str:
    """What a first `dbt run` would do, at a fraction of its cost."""
    script = []
    for model, kind, query in compiled(files):
        script.append(f"drop {kind} if exists {model.relation} cascade;")
        script.append(f"create {kind} {model.relation} as (\n{query}\n);")
        script += [f"analyze {model.relation};"] * (kind == "table")
    return "\n".join(script)


def changed_code(old: Files, now: Mapping[str, bytes], but: Sequence[str] = ()) -> list[str]:
    """The programs and SQL that were altered or deleted. Notes and dbt's tests are neither."""
    return [
        path
        for path, text in old.items()
        if (path.endswith((".py", ".sql")) or text.startswith("#!"))
        and now.get(path) != text.encode()
        and not any(fnmatchcase(path, glob) for glob in but)
    ]


def changed_in_dbt(old: Files, now: Mapping[str, bytes]) -> list[str]:
    """The files of the dbt project that were added, altered or deleted."""
    before = {path: text.encode() for path, text in old.items()}
    return sorted({path for path, _ in before.items() ^ now.items() if path.startswith("dbt/")})
