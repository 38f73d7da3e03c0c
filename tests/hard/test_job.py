"""What the long jobs' checks share."""

import pytest

from deskwork.apps.hard.rehearsal import once
from deskwork.apps.hard.repository import changed_code, changed_in_dbt, healthy_files
from deskwork.core.errors import UnreadableError


def test_code_stays_and_the_rest_may_change():
    files, model = healthy_files(), "dbt/models/staging/stg_orders.sql"
    now = {path: text.encode() for path, text in files.items()}
    now |= {"README.md": b"", "dbt/models/staging/sources.yml": b"", "dbt/tests/new.sql": b""}
    assert changed_code(files, now) == []
    now |= {model: b"select 1", "load/shop.py": b""}
    del now["nightly"]
    assert sorted(changed_code(files, now, ["load/*"])) == [model, "nightly"]


def test_only_a_change_in_the_dbt_project_calls_for_a_build():
    files, test, model = healthy_files(), "dbt/tests/new.sql", "dbt/models/staging/stg_orders.sql"
    now = {path: text.encode() for path, text in files.items()} | {"NOTES.md": b""}
    assert changed_in_dbt(files, now) == []
    del now[model]
    assert changed_in_dbt(files, now | {test: b""}) == [model, test]


def test_a_rehearsal_that_fails_is_not_begun_again() -> None:
    begun = []

    @once
    def rehearsed() -> None:
        begun.append(True)
        raise UnreadableError("the night failed")

    for _ in range(2):
        with pytest.raises(UnreadableError, match="the night failed"):
            rehearsed()
    assert len(begun) == 1
