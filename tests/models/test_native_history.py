"""What the native agent sends over a long episode, and when a vendor wants approval."""

import pytest
from models.rules import BoundThinking, ClaudesCache, pictures_in
from models.server import picture
from models.wire import (
    ANTHROPIC,
    GOOGLE,
    claude,
    computer_call,
    gemini,
    gemini_call,
    responses,
    tool_use,
)

from deskwork.agents.native import Native, history
from deskwork.core.actions import Abort, Type
from deskwork.core.errors import UsageError
from deskwork.core.observation import Observation
from deskwork.core.options import EnvOptions, Limits
from deskwork.runs.settings import RunSettings
from deskwork.suites.selection import select_one

BOUND, GPT = "anthropic:claude-sonnet-5-5", "openai:gpt-5.4"


def play(server, model, steps, size=(64, 48), error=None, **options):
    agent = Native(server.options(model, **options))
    screens = (picture(size, colour=(step * 2, 0, 0)) for step in range(steps))
    return [agent.act("Order one.", Observation(each, [], "", error=error)) for each in screens]


def toolset_types():
    return tool_use("type", text="a") | {"toolset_name": "computer"}


def test_thinking_that_is_bound_to_its_history_stays_valid(server):
    server.script(claude_5 := BoundThinking(toolset_types))
    decisions = play(server, BOUND, 10)
    assert claude_5.kept == [*range(10)] and len(server.requests) == 10
    assert decisions[-1].details["reasoning"] == decisions[-1].thought == "Hmm."


def test_a_full_conversation_is_summarised_and_begun_again(server, monkeypatch):
    monkeypatch.setattr(history, "MAX_PICTURES", 6)
    server.script(claude_5 := BoundThinking(lambda: "Seven are left.", toolset_types))
    decisions = play(server, BOUND, 8)
    assert claude_5.kept == [*range(7), 0, 1]
    asked, afresh, _ = server.requests[-3:]
    assert "Write a summary" in asked.text and len(pictures_in(afresh)) == 1
    assert "Seven are left." in afresh.text and "Order one." in afresh.text
    assert [d.action for d in decisions] == [Type(text="a")] * len(decisions)
    assert decisions[-2].usage.calls == 2


@pytest.mark.parametrize(
    ("model", "options", "share"),
    [(BOUND, {}, 0.85), (ANTHROPIC, {"memory": "long"}, 0.75), (ANTHROPIC, {}, 0.45)],
)
def test_most_of_a_long_episode_is_read_from_the_cache(server, model, options, share):
    cache = ClaudesCache()

    def answer(request):
        call = toolset_types() if model == BOUND else tool_use("computer", action="type", text="a")
        return claude("Next. " * 100, call, **cache.usage(request.body))

    server.script(answer)
    used = [decision.usage for decision in play(server, model, 30, (840, 560), **options)]
    assert sum(u.cached_tokens for u in used) > share * sum(u.input_tokens for u in used)


def test_a_failed_call_of_the_toolset_still_brings_a_screenshot(server):
    server.script(lambda _: claude(toolset_types()))
    play(server, BOUND, 2, error="No field has the focus.")
    assert "No field has the focus." in server.requests[1].text
    assert len(pictures_in(server.requests[1])) == 2


CHECK = {"id": "sc_1", "code": "sensitive_domain", "message": "It changes data."}
DECISION = {"decision": "require_confirmation", "explanation": "It changes data."}
FLAGGED = {
    GPT: responses(computer_call({"type": "type", "text": "a"}, checks=[CHECK])),
    GOOGLE: gemini(gemini_call("type", text="a", safety_decision=DECISION)),
}


@pytest.mark.parametrize("model", FLAGGED)
def test_a_check_is_acknowledged_in_a_sealed_sandbox_if_the_user_says_so(server, caplog, model):
    server.script(FLAGGED[model], (responses if model == GPT else gemini)("Done."))
    first, _ = play(server, model, 2, acknowledge_checks=True, is_sealed=True)
    assert first.action == Type(text="a")
    assert first.details["acknowledged_checks"] == ["It changes data."]
    body = server.requests[1].body
    if model == GPT:
        assert body["input"][-1]["acknowledged_safety_checks"] == [CHECK]
    else:
        answer = body["contents"][-1]["parts"][0]["functionResponse"]["response"]
        assert answer["safety_acknowledgement"] is True
    assert not caplog.records


@pytest.mark.parametrize("options", [{"is_sealed": True}, {"acknowledge_checks": True}])
def test_otherwise_the_agent_stops(server, options):
    server.script(FLAGGED[GPT])
    assert isinstance(play(server, GPT, 1, **options)[0].action, Abort)


def test_checks_cannot_be_acknowledged_where_there_is_a_network(server):
    def check(task, **env):
        options = server.options(GPT, acknowledge_checks=True)
        settings = RunSettings("native", options, EnvOptions(**env), Limits())
        Native.check_options(settings.for_agent(select_one(task)))

    check("calc/convert-to-euros")
    for task, hosts in (("calc/convert-to-euros", ["example.com"]), ("miniwob/click-test", [])):
        with pytest.raises(UsageError, match="reaches no host"):
            check(task, allow_hosts=hosts)
