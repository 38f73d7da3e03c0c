"""Users, roles and row-level security."""

from collections.abc import Sequence

from deskwork.apps.superset.contents import METADATA
from deskwork.apps.superset.server import call, run_script
from deskwork.core.desk import Desk

_DATASET_PERMISSION = (
    "select pair.id from ab_permission_view as pair join ab_view_menu as resource"
    " on resource.id = view_menu_id join tables on perm = resource.name where tables.id = {:d}"
)


def add_role(desk: Desk, name: str, datasets: Sequence[int]) -> int:
    """A role that may read those datasets."""
    role = int(call(desk, "security/roles/", {"name": name})["id"])
    lookups = [_DATASET_PERMISSION.format(dataset) for dataset in datasets]
    found = run_script(desk, "select", statements=lookups, path=METADATA)["results"]
    granted = {"permission_view_menu_ids": [row["id"] for [row] in found]}
    call(desk, f"security/roles/{role}/permissions", granted)
    return role


def add_user(desk: Desk, full_name: str, roles: Sequence[int]) -> int:
    first, last = full_name.split()
    user = {"first_name": first, "last_name": last, "username": username(full_name)}
    user |= {"email": f"{username(full_name)}@example.com", "password": "Made-up-2-be-unused"}
    return int(call(desk, "security/users/", {**user, "active": True, "roles": list(roles)})["id"])


def set_roles(desk: Desk, user: int, roles: Sequence[int]) -> None:
    call(desk, f"security/users/{user}", {"roles": list(roles)}, "PUT")


def username(full_name: str) -> str:
    return full_name.lower().replace(" ", ".")


def add_rule(
    desk: Desk, name: str, dataset: int, role: int, clause: str, kind: str = "Regular"
) -> None:
    """A "Regular" rule binds those who have the role, and a "Base" rule all the others."""
    rule = {"name": name, "filter_type": kind, "clause": clause}
    call(desk, "rowlevelsecurity/", {**rule, "tables": [dataset], "roles": [role]})
