"""The clouds' and gateways' real SDKs, with made-up credentials, against a loopback server."""

import pytest
from models.rules import pictures_in
from models.server import picture
from models.wire import Answer, chat, claude, computer_call, gemini, responses, tool_use

from deskwork.agents.native import Native
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ModelRefusedError, UsageError
from deskwork.core.observation import Observation
from deskwork.models.catalog import check_model, open_model
from deskwork.models.model import Turn

AWS = {"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "AKIAMADEUP", "AWS_SECRET_ACCESS_KEY": "no"}
AWS_KEY = {"AWS_REGION": "eu-west-1", "AWS_BEARER_TOKEN_BEDROCK": "made-up"}
VERTEX = {"GOOGLE_CLOUD_PROJECT": "p1", "VERTEX_ACCESS_TOKEN": "made-up"}
AZURE = {"AZURE_OPENAI_API_KEY": "made-up"}
BEDROCK = "bedrock:eu.anthropic.claude-sonnet-4-6"
SIGNED = "AWS4-HMAC-SHA256 Credential=AKIAMADEUP/"
PUBLISHERS = "/projects/p1/locations/global/publishers"


def converse(text):
    return Answer(
        {
            "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 1000, "outputTokens": 100, "totalTokens": 1100},
            "metrics": {"latencyMs": 1},
        }
    )


def routed(text):
    return Answer(chat(text).body | {"provider": "Anthropic"})


@pytest.fixture
def account(monkeypatch):
    return lambda variables: [monkeypatch.setenv(*each) for each in variables.items()]


@pytest.mark.parametrize(
    ("model", "variables", "says", "path", "proof"),
    [
        (BEDROCK, AWS, converse, "/converse", SIGNED),
        (BEDROCK, AWS_KEY, converse, "/converse", "Bearer made-up"),
        ("vertex:gemini-3-flash-preview", VERTEX, gemini, f"{PUBLISHERS}/google/", "made-up"),
        ("vertex:claude-sonnet-4-6", VERTEX, claude, f"/v1{PUBLISHERS}/anthropic/", "made-up"),
        ("azure:gpt-4o", AZURE, chat, "/openai/v1/chat/completions", "made-up"),
        (
            "openrouter:anthropic/claude-sonnet-4.6",
            {"OPENROUTER_API_KEY": "made-up"},
            routed,
            "/chat/completions",
            "Bearer made-up",
        ),
    ],
)
def test_each_is_asked_in_its_own_way(server, account, waits, model, variables, says, path, proof):
    account(variables)
    busy = Answer({"message": "Slow down"}, 429, {"x-amzn-errortype": "ThrottlingException"})
    server.script(busy, says("Hi."))
    reply = server.ask(model, "Hello", picture(), model_options=["top_k=5"])
    assert (reply.text, len(waits)) == ("Hi.", 1) and reply.usage.cost > 0
    _, request = server.requests
    assert path in request.path and proof in request.headers["authorization"]
    assert '"top_k":5' in request.text.replace(" ", "")


def test_an_azure_address_may_be_pasted_whole(server, account):
    account(AZURE)
    server.script(chat("Hi."))
    path = "/openai/deployments/prod-7/chat/completions?api-version=2024-10-21"
    options = AgentOptions(model="azure:prod-7", base_url=server.url + path, base_model="gpt-4o")
    assert open_model(options).ask("", [Turn("user", ["Hello"])]).usage.cost > 0
    assert (server.requests[0].path, server.requests[0].headers["api-key"]) == (path, "made-up")


CLAUDE_CLICKS = claude(tool_use("computer", action="left_click", coordinate=[728, 410]))
GPT_CLICKS = responses(computer_call({"type": "click", "button": "left", "x": 960, "y": 540}))


@pytest.mark.parametrize(
    ("model", "options", "reply", "path"),
    [
        (BEDROCK, {}, CLAUDE_CLICKS, "/invoke"),
        ("vertex:claude-sonnet-4-6", {}, CLAUDE_CLICKS, ":rawPredict"),
        ("anthropic:anthropic/claude-sonnet-4.6", {}, CLAUDE_CLICKS, "/v1/messages"),
        ("openai:openai/gpt-5.4", {}, GPT_CLICKS, "/v1/responses"),
        ("azure:prod-7", {"base_model": "gpt-5.4"}, GPT_CLICKS, "/openai/v1/responses"),
    ],
)
def test_native_knows_a_model_by_any_of_its_names(server, account, model, options, reply, path):
    account(AWS | VERTEX | AZURE)
    server.script(reply)
    seen = Observation(picture((1920, 1080)), [], "")
    decision = Native(server.options(model, **options)).act("Click.", seen)
    assert (decision.action.x, decision.action.y) == pytest.approx((960, 540), abs=1)
    [request] = server.requests
    assert path in request.path and len(pictures_in(request)) == 1 and decision.usage.cost > 0


@pytest.mark.parametrize(
    ("model", "lacking"),
    [(BEDROCK, "AWS_REGION"), ("vertex:x", "GOOGLE_CLOUD_PROJECT"), ("azure:x", "_ENDPOINT")],
)
def test_a_missing_setting_is_named_before_anything_starts(model, lacking):
    with pytest.raises(UsageError, match=lacking):
        check_model(AgentOptions(model=model))


@pytest.mark.parametrize(("model", "said"), [(BEDROCK, "AWS_PROFILE"), ("vertex:x", "gcloud auth")])
def test_missing_credentials_stop_the_run_with_a_remedy(server, account, model, said):
    account({"AWS_REGION": "eu-west-1", "GOOGLE_CLOUD_PROJECT": "p1"})
    with pytest.raises(ModelRefusedError, match=said):
        server.ask(model)
    assert not server.requests
