"""The real SDKs, against servers that fail."""

import logging
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from models.server import CUT, DROP, HANG, picture
from models.wire import (
    ANTHROPIC,
    GOOGLE,
    OLLAMA,
    OPENAI,
    SAYS,
    Answer,
    anthropic_error,
    chat,
    gemini,
    google_error,
    openai_error,
)

from deskwork.core.errors import Fault, ModelRefusedError
from deskwork.models.model import PromptTooLongError
from deskwork.models.retries import ATTEMPTS, ATTEMPTS_IF_GARBLED, PATIENCE

KEY = "sk-very-secret-0123456789"
HTML = {"content-type": "text/html"}
one_server = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def keys(monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "OLLAMA"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)


def fault_of(server, model, kind=Fault):
    with pytest.raises(Fault) as raised:
        server.ask(model, "Hello", picture())
    assert (type(raised.value), raised.value.owner) == (kind, "provider")
    assert KEY not in "".join(traceback.format_exception(raised.value))
    return raised.value.message


@pytest.mark.parametrize(
    ("model", "failure", "said"),
    [
        (OPENAI, openai_error(429, "Slow down", "rate_limit_exceeded"), "rate limit"),
        (OPENAI, Answer("<h1>Bad Gateway</h1>", 502, HTML), "HTTP 502"),
        (OPENAI, Answer({"error": {"code": 503, "message": "No capacity"}}), "No capacity"),
        (ANTHROPIC, anthropic_error(429, "rate_limit_error", "Slow down"), "rate limit"),
        (ANTHROPIC, anthropic_error(529, "overloaded_error", "Overloaded"), "Overloaded"),
        (GOOGLE, google_error(429, "RESOURCE_EXHAUSTED", "Check your quota"), "rate limit"),
        (GOOGLE, google_error(503, "UNAVAILABLE", "The model is overloaded"), "overloaded"),
        *((model, failure, "connection") for model in SAYS for failure in (DROP, CUT)),
    ],
)
def test_a_passing_failure_is_retried_in_plain_sight(server, caplog, waits, model, failure, said):
    server.script(failure, SAYS[model]("Hi."))
    assert server.ask(model).text == "Hi."
    [(logger, level, message)] = caplog.record_tuples
    assert (logger, level, len(waits), len(server.requests)) == ("deskwork", logging.WARNING, 1, 2)
    assert said in message and "attempt 2 of " in message


@pytest.mark.parametrize("model", SAYS)
def test_retries_end_and_the_sdk_adds_none(server, caplog, keys, waits, model):
    server.script(Answer({"error": {"code": 500, "message": f"Oops\x1b[2J {KEY}"}}, 500))
    assert "Gave up after attempt 6" in fault_of(server, model)
    assert len(server.requests) == ATTEMPTS
    assert waits == sorted(waits) and len(waits) == ATTEMPTS - 1
    assert KEY not in caplog.text and "\x1b" not in "".join(caplog.messages)


@pytest.mark.parametrize("model", [OPENAI, ANTHROPIC, GOOGLE])
def test_a_request_has_a_time_limit(server, monkeypatch, model):
    monkeypatch.setenv("DESKWORK_MODEL_TIMEOUT", "0.1")
    server.script(HANG)
    assert "did not answer within 0.1 s" in fault_of(server, model)


@one_server
@given(st.integers(0, 200_000), st.sampled_from(["whole", "ms", "google"]))
def test_the_wait_is_what_the_provider_asked_for(server, waits, milliseconds, form):
    seconds = milliseconds // 1000 if form == "whole" else milliseconds / 1000
    if form == "google":
        delay = {"retryDelay": f"{seconds}s"}
        server.script(google_error(429, "RESOURCE_EXHAUSTED", "", RetryInfo=delay), gemini("Hi."))
    else:
        header = {"retry_after_ms": milliseconds} if form == "ms" else {"retry_after": seconds}
        server.script(openai_error(429, "Slow down", **header), chat("Hi."))
    server.ask(GOOGLE if form == "google" else OPENAI)
    assert waits.pop() == seconds


@one_server
@given(st.integers(-1000, 200))
def test_a_wait_until_a_date_ends_on_that_date(server, waits, ahead):
    before = datetime.now(UTC)
    date = (before + timedelta(seconds=ahead)).replace(microsecond=0)
    server.script(openai_error(503, "", retry_after=format_datetime(date, True)), chat("Hi."))
    server.ask(OPENAI)
    least, most = (max(0, (date - now).total_seconds()) for now in (datetime.now(UTC), before))
    assert least <= waits.pop() <= most


@one_server
@given(st.sampled_from(["-5", "nan", "inf", "1e999", ""]) | st.text("abcT ,:-", max_size=12))
def test_a_senseless_wait_is_ignored(server, waits, header):
    server.script(openai_error(429, "Slow down", retry_after=header), chat("Hi."))
    server.ask(OPENAI)
    assert 0.75 <= waits.pop() <= 1


@pytest.mark.parametrize(
    ("model", "busy"),
    [
        (OPENAI, openai_error(429, "Slow down", "rate_limit_exceeded")),
        (OPENAI, openai_error(429, "Slow down", retry_after=1)),
        (ANTHROPIC, anthropic_error(529, "overloaded_error", "Overloaded")),
        (GOOGLE, google_error(429, "RESOURCE_EXHAUSTED", "Check your quota")),
    ],
)
def test_retries_outlast_a_window_of_one_minute(server, waits, model, busy):
    server.script(lambda _: busy if sum(waits) < 65 else SAYS[model]("Hi."))
    assert server.ask(model).text == "Hi."


def test_a_long_wait_is_neither_kept_nor_cut_short(server, waits):
    server.script(anthropic_error(429, "rate_limit_error", "Slow down", retry_after=3600))
    assert "wait of 3600 s" in fault_of(server, ANTHROPIC)
    assert (waits, len(server.requests)) == ([], 1)


def test_waits_add_up_to_a_limit(server, waits):
    server.script(openai_error(429, "Slow down", retry_after=PATIENCE // 2 - 1))
    assert "Gave up after attempt 3" in fault_of(server, OPENAI)
    assert sum(waits) <= PATIENCE


BAD_KEY = {"ErrorInfo": {"reason": "API_KEY_INVALID"}}
DAILY = {"QuotaFailure": {"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}}
NO_CREDIT = "Your credit balance is too low to access the Anthropic API."
ELSEWHERE = "User location is not supported for the API use."
BLIND = [
    (400, "Invalid content type. image_url is only supported by certain models."),
    (400, "some-model is not a multimodal model"),
    (400, "This model does not support images. Please use a model that does."),
    (400, "This model doesn't support vision."),
    (400, "Image input modality is not enabled for models/some-model"),
    (400, "messages[1]: unknown variant `image_url`, expected `text`"),
    (404, "No endpoints found that support image input"),
    (500, "image input is not supported - hint: you may need to provide the mmproj"),
    (500, "this model is missing data required for image input"),
]


@pytest.mark.parametrize(
    ("model", "failure", "said"),
    [
        (OPENAI, openai_error(401, f"Wrong key: {KEY}", "invalid_api_key"), "Check OPENAI_API_KEY"),
        (OPENAI, openai_error(404, "No such model", "model_not_found"), "gpt-4o was not found"),
        (OPENAI, openai_error(429, "Check your plan", "insufficient_quota"), "is used up"),
        (OPENAI, Answer("Unsupported method", 501, HTML), "Check --base-url"),
        (ANTHROPIC, anthropic_error(401, "authentication_error", KEY), "Check ANTHROPIC_API_KEY"),
        (ANTHROPIC, anthropic_error(404, "not_found_error", "model: x"), "was not found"),
        (ANTHROPIC, anthropic_error(400, "invalid_request_error", NO_CREDIT), "is used up"),
        (GOOGLE, google_error(400, "INVALID_ARGUMENT", KEY, **BAD_KEY), "Check GOOGLE_API_KEY"),
        (GOOGLE, google_error(404, "NOT_FOUND", "models/x is not found"), "was not found"),
        (GOOGLE, google_error(429, "RESOURCE_EXHAUSTED", "Check plan", **DAILY), "is used up"),
        (OLLAMA, openai_error(404, "model not found"), "ollama pull qwen2.5vl:7b"),
        (OPENAI, openai_error(400, "At most 1 image(s) may be provided"), "--limit-mm-per-prompt"),
        (GOOGLE, google_error(400, "FAILED_PRECONDITION", ELSEWHERE), "where you are"),
        *((OPENAI, openai_error(*blind), "cannot see pictures") for blind in BLIND),
    ],
)
def test_a_hopeless_failure_stops_at_once(server, keys, model, failure, said):
    server.script(failure)
    assert said in fault_of(server, model, ModelRefusedError)
    assert len(server.requests) == 1


def test_a_short_key_is_hidden_without_mangling_words(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    server.script(openai_error(401, "Key x has expired"))
    assert "Key $OPENAI_API_KEY has expired" in fault_of(server, OPENAI, ModelRefusedError)


def test_a_server_of_ones_own_may_want_a_key(server):
    server.script(Answer({"error": "Unauthorized"}, 401))
    assert "Set OPENAI_API_KEY" in fault_of(server, OPENAI, ModelRefusedError)


@pytest.mark.parametrize(
    ("failure", "kind", "said"),
    [
        (openai_error(400, "Long", "context_length_exceeded"), PromptTooLongError, "--history"),
        (openai_error(400, "longer than the maximum model length"), PromptTooLongError, "Lower"),
        (openai_error(400, "You uploaded an unsupported image."), Fault, "rejected the request"),
    ],
)
def test_a_bad_request_spoils_only_its_episode(server, failure, kind, said):
    server.script(failure)
    assert said in fault_of(server, OPENAI, kind)
    assert len(server.requests) == 1


@pytest.mark.parametrize("model", SAYS)
@pytest.mark.parametrize(
    "answer",
    [Answer("<html>Sign in</html>", 200, HTML), Answer('{"id": "'), Answer(""), Answer({"a": 1})],
    ids=["html", "broken", "blank", "other"],
)
def test_a_200_that_is_no_reply_is_a_fault(server, model, answer):
    server.script(answer)
    assert "not a model's reply" in fault_of(server, model)
    assert len(server.requests) == ATTEMPTS_IF_GARBLED


@pytest.mark.parametrize("model", SAYS)
def test_a_redirect_is_not_followed_with_the_key(server, keys, model):
    server.script(Answer("", 307, {"location": "/elsewhere"}))
    assert "307" in fault_of(server, model)
    assert "/elsewhere" not in {request.path for request in server.requests}


@pytest.mark.parametrize("model", SAYS)
def test_a_server_that_was_never_there_stops_at_once(server, waits, model):
    server.close()
    assert f"Cannot connect to the server of {model}" in fault_of(server, model, ModelRefusedError)
    assert waits == []


def test_a_server_that_went_away_is_waited_for(server, waits):
    server.script(chat("Hi."))
    server.ask(OPENAI)
    server.close()
    assert "Cannot connect" in fault_of(server, OPENAI, ModelRefusedError)
    assert len(waits) == ATTEMPTS - 1
