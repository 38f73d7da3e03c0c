"""The real SDKs, against servers that answer."""

import asyncio
import base64
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from models.server import picture
from models.wire import (
    ANTHROPIC,
    GOOGLE,
    OLLAMA,
    OPENAI,
    RESPONSES,
    SAYS,
    Answer,
    chat,
    claude,
    gemini,
    openai_error,
    responses,
)

from deskwork.core.agent import AgentOptions
from deskwork.core.outcome import Usage
from deskwork.models.catalog import open_model
from deskwork.models.model import Turn


@pytest.mark.parametrize(
    ("model", "path", "cost"),
    [
        (OPENAI, "/v1/chat/completions", 0.0035),
        (RESPONSES, "/v1/responses", 0.004),
        (ANTHROPIC, "/v1/messages", 0.0045),
        (GOOGLE, "/v1beta/models/gemini-3-flash-preview:generateContent", 0.0008),
        (OLLAMA, "/v1/chat/completions", 0),
    ],
)
def test_a_conversation_goes_out_whole_and_is_charged(server, model, path, cost):
    server.script(SAYS[model]("A form."))
    jpeg, png = picture(), picture(kind="PNG")
    turns = [
        Turn("user", ["First.", jpeg]),
        Turn("assistant", ["Second."]),
        Turn("user", [png, "Third."]),
    ]
    reply = open_model(server.options(model)).ask("Be brief.", turns)
    assert (reply.text, reply.ending) == ("A form.", "complete")
    assert reply.usage == Usage(1, 1000, 100, pytest.approx(cost))
    [sent] = server.requests
    assert sent.path.partition("?")[0] == path
    assert sent.text.count("Be brief.") == 1
    assert sent.text.index("First.") < sent.text.index("Second.") < sent.text.index("Third.")
    assert sent.text.index("image/jpeg") < sent.text.index("image/png")
    encode = base64.urlsafe_b64encode if model == GOOGLE else base64.b64encode
    assert encode(jpeg).decode() in sent.text


@pytest.mark.parametrize(
    ("model", "variable", "header"),
    [
        (OPENAI, "OPENAI_API_KEY", "authorization"),
        (ANTHROPIC, "ANTHROPIC_API_KEY", "x-api-key"),
        (ANTHROPIC, "ANTHROPIC_API_KEY", "authorization"),
        (GOOGLE, "GEMINI_API_KEY", "x-goog-api-key"),
        (OLLAMA, "OLLAMA_API_KEY", "authorization"),
    ],
)
def test_only_the_providers_own_key_is_sent(server, monkeypatch, model, variable, header):
    server.script(SAYS[model]("Hi."))
    for other in {"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} - {variable}:
        monkeypatch.setenv(other, "another-key")
    server.ask(model)
    monkeypatch.setenv(variable, " the-key\n")
    server.ask(model)
    without, with_key = (request.headers for request in server.requests)
    assert header not in without
    assert with_key[header].removeprefix("Bearer ") == "the-key"
    assert "another-key" not in str([without, with_key])


def test_the_address_may_come_from_the_environment(server, monkeypatch):
    server.script(chat("Hi."))
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    assert open_model(AgentOptions(model=OLLAMA)).ask("", [Turn("user", ["Hello"])]).text == "Hi."
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "Hello"}]


def test_an_empty_turn_is_not_sent_empty(server):
    server.script(claude("Hi."))
    turns = [Turn("user", ["Hello", ""]), Turn("assistant", [" "]), Turn("user", ["Well?"])]
    open_model(server.options(ANTHROPIC)).ask("", turns)
    texts = [turn["content"][0]["text"] for turn in server.requests[0].body["messages"]]
    assert texts == ["Hello", "(no reply)", "Well?"]


BLOCKED_PROMPT = {
    "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"},
    "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 9},
}


@pytest.mark.parametrize(
    ("model", "answer", "text", "ending"),
    [
        (OPENAI, chat(None), "", "complete"),
        (OPENAI, Answer(chat("").body | {"choices": []}), "", "complete"),
        (OPENAI, chat("I will cl", "length"), "I will cl", "truncated"),
        (OPENAI, chat(None, refusal="I cannot."), "I cannot.", "refused"),
        (OPENAI, chat(None, "content_filter"), "", "refused"),
        (OPENAI, openai_error(400, "Flagged", "invalid_prompt"), "HTTP 400: Flagged", "refused"),
        (RESPONSES, responses(), "", "complete"),
        (RESPONSES, responses("I wi", incomplete="max_output_tokens"), "I wi", "truncated"),
        (ANTHROPIC, claude(), "", "complete"),
        (ANTHROPIC, claude("I will cl", stop="max_tokens"), "I will cl", "truncated"),
        (ANTHROPIC, claude(stop="refusal"), "", "refused"),
        (GOOGLE, gemini(), "", "complete"),
        (GOOGLE, gemini(finish="MAX_TOKENS"), "", "truncated"),
        (GOOGLE, gemini(finish="SAFETY"), "", "refused"),
        (GOOGLE, Answer(BLOCKED_PROMPT), "", "refused"),
        (GOOGLE, gemini({"text": "Hm.", "thought": True}, "Click."), "Click.", "complete"),
        (OLLAMA, chat("<think>Hm.</think>Click."), "Click.", "complete"),
    ],
)
def test_a_poor_reply_is_still_a_reply(server, model, answer, text, ending):
    server.script(answer)
    reply = server.ask(model)
    assert (reply.text, reply.ending, len(server.requests)) == (text, ending, 1)
    assert reply.usage.cost is not None


def test_a_server_may_leave_out_its_bookkeeping_but_then_the_cost_is_unknown(server):
    server.script(Answer({"choices": [{"message": {"content": "Hi."}, "finish_reason": "eos"}]}))
    reply = server.ask(OPENAI, prices=(1, 1))
    assert (reply.text, reply.usage) == ("Hi.", Usage(1, 0, 0, None))


def test_prices(server):
    server.script(chat("Hi."))
    assert server.ask("openai:home-made").usage.cost is None
    assert server.ask("openai:home-made", prices=(2, 30)).usage.cost == pytest.approx(0.005)
    assert server.ask(OPENAI, prices=(0, 0)).usage.cost == 0


def test_cached_tokens_are_counted_at_their_own_price(server):
    server.script(claude("Hi.", cache_read_input_tokens=10_000))
    assert server.ask(ANTHROPIC).usage == Usage(1, 11_000, 100, pytest.approx(0.0075), 10_000)


def test_it_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return server.ask(OPENAI).text

    server.script(chat("Hi."))
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, notebook_cell()).result() == "Hi."


def test_episodes_ask_side_by_side_and_share_connections(server):
    together = threading.Barrier(4, timeout=30)

    def echo(request):
        together.wait()
        return chat(request.body["messages"][-1]["content"])

    server.script(echo)
    questions = [f"Question {number}" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(lambda text: server.ask(OPENAI, text).text, questions)] == questions
    assert server.connections <= 8
    assert [thread.name for thread in threading.enumerate()].count("deskwork-models") == 1
