"""What Deskwork adds to the Snowflake emulator."""

import pytest

import deskwork
from deskwork.apps import snowflake
from deskwork.core.errors import Fault


@pytest.mark.app
def test_an_option_of_flatten_is_refused_unless_it_has_its_default_value():
    query = "select value from raw_orders, lateral flatten(input => payload:items, {})".format
    env = deskwork.task("snowflake/flatten-order-lines")
    env.has_screen = False
    with env:
        snowflake.sql(env.desk, query("outer => false, mode => 'BOTH'"))
        for option in ("outer => true", "recursive => true", "path => 'a'", "mode => 'object'"):
            with pytest.raises(Fault, match="FLATTEN lacks"):
                snowflake.sql(env.desk, query(option))
