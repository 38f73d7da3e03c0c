"""What is checked before a model is asked anything."""

import subprocess
import sys

import pytest

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError
from deskwork.models.catalog import check_model, price_is_known
from deskwork.models.endpoint import find_endpoint

OWN = "http://127.0.0.1:8000"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "needs a model"),
        ({"model": "gpt-4o"}, "names no provider"),
        ({"model": "antropic:claude"}, "Nearest: anthropic"),
        ({"model": "llava:7b", "base_url": OWN}, "write openai:llava:7b"),
        ({"model": "openai:"}, "name is missing"),
        ({"model": "openai:x"}, "Set OPENAI_API_KEY"),
        ({"model": "anthropic:x"}, "Set ANTHROPIC_API_KEY"),
        ({"model": "google:x"}, "Set GOOGLE_API_KEY or GEMINI_API_KEY"),
        ({"model": "x", "base_url": "localhost:8000"}, "should be an address"),
        ({"model": "x", "base_url": "http://"}, "should be an address"),
        ({"model": "x", "base_url": "http://localhost:port"}, "should be an address"),
        ({"model": "x", "base_url": "http://[::1"}, "should be an address"),
        ({"model": "x", "base_url": "http://me:hunter2@localhost"}, "cannot hold a password"),
        ({"model": "x", "base_url": f"{OWN}?key=hunter2"}, "cannot hold a password"),
        ({"model": "local:x", "base_url": OWN}, "does not apply"),
        ({"model": "ollama:x", "prices": (-1, 1)}, "below zero"),
    ],
)
def test_a_wrong_call_is_explained(given, said):
    with pytest.raises(UsageError, match=said) as raised:
        check_model(AgentOptions(**given))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OPENAI_API_KEY", "hunter2\nhunter2"),
        ("OPENAI_API_KEY", "hunter2…"),
        ("OPENAI_BASE_URL", "hunter2"),
        ("DESKWORK_MODEL_TIMEOUT", "soon"),
        ("DESKWORK_MODEL_TIMEOUT", "0"),
    ],
)
def test_a_wrong_variable_is_named_but_not_quoted(monkeypatch, variable, value):
    monkeypatch.setenv("OPENAI_BASE_URL", OWN)
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable) as raised:
        check_model(AgentOptions(model="openai:x"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("given", [{"model": "local:x"}, {"model": "ollama:x", "ranker": "y"}])
def test_a_missing_extra_gives_the_install_command(monkeypatch, given):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UsageError, match=r"pip install .*\[local\]"):
        check_model(AgentOptions(**given))


@pytest.mark.parametrize(
    ("model", "pasted", "used"),
    [
        ("bare-name", "/v1/", "/v1"),
        ("openai:x", "/v1/chat/completions", "/v1"),
        ("ollama:x", "", "/v1"),
        ("ollama:x", "/v1", "/v1"),
        ("anthropic:x", "/v1", ""),
        ("google:x", "/v1beta", ""),
    ],
)
def test_an_address_is_taken_as_people_paste_it(model, pasted, used):
    assert find_endpoint(AgentOptions(model=model, base_url=OWN + pasted)).url == OWN + used


@pytest.mark.parametrize(
    ("given", "known"),
    [
        ({"model": "openai:gpt-4o"}, True),
        ({"model": "anthropic:claude-sonnet-4-6"}, True),
        ({"model": "ollama:anything"}, True),
        ({"model": "local:anything"}, True),
        ({"model": "home-made", "base_url": OWN}, False),
        ({"model": "home-made", "base_url": OWN, "prices": (1, 2)}, True),
    ],
)
def test_whether_a_price_is_known(given, known):
    assert price_is_known(AgentOptions(**given)) is known


def test_no_heavy_library_loads_until_a_model_opens():
    code = "import sys, deskwork.models.catalog, deskwork.agents.native; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic_ai", "openai", "anthropic", "genai_prices", "torch"} & {*loaded}
