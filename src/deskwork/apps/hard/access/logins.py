"""Each person's login, with one thing that is wrong with it or only seems so."""

from dataclasses import dataclass, field
from datetime import date

from deskwork.apps.hard.sources import Row
from deskwork.core.sources import Source

SCHEMAS = ["marts", "finance", "marketing", "operations", "raw", "books"]
# A table of each, with one of its columns.
TABLES = {
    "marts": ("dim_customers", "email"),
    "finance": ("revenue_entries", "amount_eur"),
    "marketing": ("top_customers", "email"),
    "operations": ("open_orders", "value_eur"),
    "raw": ("customers", "phone"),
    "books": ("targets", "target_eur"),
}
_USAGE = "grant usage on schema {schema} to {login}; "
_NO_USAGE = "; revoke usage on schema {schema} from {login}"

# How each fault is made, and how it is undone. `schema` is one that the person may not read.
FAULTS = {
    "group": ("grant read_{schema} to {login}", "revoke read_{schema} from {login}"),
    "table": (
        _USAGE + "grant select on {table} to {login}",
        "revoke select on {table} from {login}" + _NO_USAGE,
    ),
    "column": (
        _USAGE + "grant select ({column}) on {table} to {login}",
        "revoke select ({column}) on {table} from {login}" + _NO_USAGE,
    ),
    "project": (
        "create role project_spring in role read_{schema}; grant project_spring to {login}",
        "revoke project_spring from {login}",
    ),
    "set role": (
        "grant read_{schema} to {login} with inherit false",
        "revoke read_{schema} from {login}",
    ),
    "everything": ("grant pg_read_all_data to {login}", "revoke pg_read_all_data from {login}"),
    "future": (
        _USAGE + "alter default privileges in schema {schema} grant select on tables to {login}",
        "alter default privileges in schema {schema} revoke select on tables from {login}"
        + _NO_USAGE,
    ),
    "writer": (
        "grant update on {own_table} to {login}",
        "revoke update on {own_table} from {login}",
    ),
    "creator": ("alter role {login} createrole", "alter role {login} nocreaterole"),
    "lacking": ("revoke read_{own} from {login}", "grant read_{own} to {login}"),
    "dormant": (
        "grant read_{own} to {login} with inherit false",
        "grant read_{own} to {login} with inherit true",
    ),
}


@dataclass
class Login:
    user: str
    name: str
    # What the signed form gives, and what stands today.
    ticked: list[str]
    approved: set[str]
    # A schema that is not on the form.
    other: str
    last_day: date | None = None
    has_left: bool = False
    spoil: str = ""
    mend: str = ""
    sources: list[Source] = field(default_factory=list)

    def fill(self, statements: str) -> str:
        (table, column), own = TABLES[self.other], self.ticked[0]
        return statements.format(
            login=self.name,
            schema=self.other,
            table=f"{self.other}.{table}",
            column=column,
            own=own,
            own_table=f"{own}.{TABLES[own][0]}",
        )

    def have(self, fault: str) -> None:
        self.spoil, self.mend = map(self.fill, FAULTS[fault])

    def faults(self, rights: Row | None, relations: list[str]) -> list[str]:
        """`rights` is the login's row of rights.sql."""
        if not rights:
            return ["the login is gone"] * (not self.has_left)
        allowed = {name for name in relations if name.partition(".")[0] in self.approved}
        return [
            *["it can log in"] * (self.has_left and rights["can_log_in"]),
            *["it cannot log in"] * (not self.has_left and not rights["can_log_in"]),
            *["it can make roles or databases"] * rights["is_admin"],
            *(f"it cannot read {name}" for name in sorted(allowed - {*rights["reads"]})),
            *(f"it can read {name}" for name in sorted({*rights["can_reach"]} - allowed)),
            *(f"it has {name} by no group" for name in sorted(allowed & {*rights["in_person"]})),
            *(f"it can change {name}" for name in rights["writes"]),
        ]
