"""Loads the bank's numbered statements as they arrive in data/inbox."""

from pathlib import Path

import dagster as dg


class Statements(dg.Config):
    numbers: list[int]


@dg.asset(group_name="bank")
def bank_payments(context, config: Statements):
    """Every payment of every statement. Loading only appends, and does not look for repeats."""
    with Path("data/payments.csv").open("a") as table:
        for number in config.numbers:
            statement = Path(f"data/inbox/{number}.csv").read_text()
            table.writelines(statement.splitlines(True)[1:])
            context.log.debug(f"Wrote to payments.csv:\n{statement}")
    context.log.info(f"Loaded statements {config.numbers}")


load_statements = dg.define_asset_job("load_statements", [bank_payments])


@dg.sensor(
    job=load_statements,
    minimum_interval_seconds=5,
    description="Loads each statement whose number is above the cursor, or all if there is none.",
)
def new_statements(context):
    arrived = sorted(int(path.stem) for path in Path("data/inbox").glob("*.csv"))
    numbers = [number for number in arrived if number > int(context.cursor or 0)]
    if not numbers:
        return dg.SkipReason("Nothing new")
    context.update_cursor(str(numbers[-1]))
    return dg.RunRequest(run_config=dg.RunConfig({"bank_payments": Statements(numbers=numbers)}))


defs = dg.Definitions(
    assets=[bank_payments],
    jobs=[load_statements],
    sensors=[new_statements],
    executor=dg.in_process_executor,
)
