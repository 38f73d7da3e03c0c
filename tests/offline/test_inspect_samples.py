"""Which samples Inspect AI is given. None is played."""

import pytest
from offline import records
from spider2v.checkouts import write_task

from deskwork import UsageError
from deskwork.interop.inspect import tasks


def test_seeds_come_as_strings_from_inspects_command_line(tmp_path):
    name = records.write_json(tmp_path, records.tasks()[:1])
    made = tasks(name, seeds=["0", "1"], out=str(tmp_path / "run"))
    assert [sample.metadata["seed"] for sample in made.dataset] == [0, 1]
    with pytest.raises(UsageError, match="whole numbers"):
        tasks(name, seeds="0-3", out=str(tmp_path / "other"))


def test_a_task_that_cannot_run_is_left_out(tmp_path, caplog):
    refused = f"spider2v:{write_task(tmp_path, tags=['account'])}"
    name = records.write_json(tmp_path, records.tasks()[:1])
    made = tasks([refused, name], out=str(tmp_path / "run"))
    assert [sample.id for sample in made.dataset] == ["mind2web/tea@0"]
    assert "needs an account" in caplog.text
