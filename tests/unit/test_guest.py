"""Calls into a sandbox: what comes back must be what the function declares."""

import re
from pathlib import Path

import pytest

import deskwork
from deskwork.core.guest import Guest, processes, result_type


def answering(result):
    return Guest(lambda *_, **__: result)


def test_a_result_takes_its_declared_type():
    assert answering([0, "out", "", False]).call(processes.run, [], "/", "", 1, 1).stdout == "out"


@pytest.mark.parametrize("result", [None, [], {"db": "soon"}])
def test_a_malformed_result_is_a_fault(result):
    with pytest.raises(deskwork.Fault, match="malformed"):
        answering(result).call(processes.ended)


def test_every_function_that_the_host_calls_has_a_result_that_can_be_checked():
    source = "".join(file.read_text() for file in Path(deskwork.__file__).parent.rglob("*.py"))
    called = set(re.findall(r"guest(?:\.within\(.*?\))?\.call\(\s*(\w+\.\w+)", source))
    assert {"processes.run", "widgets.read", "xtest.write"} <= called
    assert all(result_type(function) for function in called)
