"""The scripted backfills try again when SQLite was busy, and for no other reason."""

from unittest.mock import Mock

import pytest

from deskwork.apps.airflow.tasks.backfill_missed_days import again_if_locked
from deskwork.core.errors import Fault

BY_COMMAND = Fault("application", "exited with status 1", "OperationalError: database is locked")
BY_API = Fault("application", "status 503: Database is locked.")


def test_a_locked_database_is_tried_again():
    create = Mock(side_effect=[BY_COMMAND, BY_API, None])
    again_if_locked(create)
    assert create.call_count == 3


@pytest.mark.parametrize(("fault", "calls"), [(BY_API, 3), (Fault("application", "status 409"), 1)])
def test_a_lasting_lock_and_any_other_fault_are_raised(fault, calls):
    create = Mock(side_effect=fault)
    with pytest.raises(Fault):
        again_if_locked(create)
    assert create.call_count == calls
