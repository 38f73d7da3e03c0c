"""The parts of hard/mend-the-forecast that need no desktop."""

from random import Random

import pytest

from deskwork.apps.calc.workbook import Workbook
from deskwork.apps.hard.forecast.model import MONTHS, Inputs, plan
from deskwork.apps.hard.tasks.mend_the_forecast import MendTheForecast


@pytest.mark.parametrize("seed", range(12))
def test_other_inputs_show_each_step_of_the_carriage_that_is_typed_in(seed: int) -> None:
    inputs = Inputs.draw(Random(seed))
    other = inputs.varied(Random(f"forecast:{seed}"))
    parcels = [row["parcels"] for row in plan(other, {})]
    for old, new in zip(inputs.carriage[1:], other.carriage[1:], strict=True):
        assert any(new["from parcels"] <= each < old["from parcels"] for each in parcels)


def test_the_forecast_may_gain_sheets_and_notes_but_keeps_its_own():
    job = object.__new__(MendTheForecast)
    job.inputs, job.fixed = Inputs.draw(Random(0)), {("ads", MONTHS[-1]): 20_000.0}
    sheets = job._sheets(job.inputs, {}, job.fixed)
    cells = sheets["Plan"].cells
    cells[-1][-1] += " Kept. Sam"
    assert job._displaced(Workbook(sheets={"Changes": sheets["Teams"], **sheets})) == []
    cells[-1][-1], cells[0][1:3] = None, cells[0][2:0:-1]
    backwards = Workbook(sheets=dict(reversed(sheets.items())))
    assert job._displaced(backwards) == ["the sheets", "the columns", "the note"]
