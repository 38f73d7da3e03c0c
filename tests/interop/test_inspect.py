"""What Inspect's model is sent, and what its failures do, on a recording that needs no browser."""

import base64
import io
import json

import pytest
from inspect_ai import eval as evaluate
from inspect_ai.model import ContentImage, ModelOutput, ModelUsage, get_model
from offline import records
from PIL import Image
from support import NOTE

from deskwork.interop.inspect import tasks
from deskwork.interop.inspect_history import MAX_SCREENS
from deskwork.store.run_folder import RunFolder


def says(tool=None, **arguments):
    reply = ModelOutput.from_content("mockllm", "I stop here.")
    reply = ModelOutput.for_tool_call("mockllm", tool, arguments) if tool else reply
    reply.usage = ModelUsage(input_tokens=10, input_tokens_cache_read=90, output_tokens=5)
    return reply


def pictures(messages):
    parts = [part for each in messages for part in each.content if isinstance(part, ContentImage)]
    return [Image.open(io.BytesIO(base64.b64decode(p.image.partition(",")[2]))) for p in parts]


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def play(answer, model="model", task=None, **arguments):
        task = task or records.write_json(tmp_path, records.tasks()[:1])
        mock = get_model(f"mockllm/{model}", custom_outputs=lambda messages, *_: answer(messages))
        [log] = evaluate(tasks(task, out="run", **arguments), mock, display="none", max_retries=0)
        [(_, outcome)] = RunFolder.open(tmp_path / "run").outcomes()
        return log.samples[0], outcome

    return play


def test_a_providers_failure_is_an_error_in_both_places(play):
    def refuse(_):
        raise RuntimeError("No capacity")

    sample, outcome = play(refuse)
    assert (outcome.status, outcome.score, outcome.fault_owner) == ("error", None, "provider")
    assert "No capacity" in outcome.fault and "No capacity" in sample.error.message


def test_a_model_that_stops_early_is_scored_and_its_cost_is_unknown(play):
    sample, outcome = play(lambda _: says())
    assert (sample.error, outcome.status) == (None, "failed")
    usage = outcome.usage
    assert (usage.calls, usage.input_tokens, usage.cached_tokens, usage.cost) == (1, 100, 90, None)


def test_old_screens_are_removed_and_the_task_stays(play):
    sent = []

    def look(messages):
        sent.append([*messages])
        return says("look") if len(sent) < 20 else says()

    play(look)
    assert max(len(pictures(messages)) for messages in sent) == MAX_SCREENS
    assert [each.role for each in sent[-1]].count("assistant") == 19
    assert sent[-1][1].text.startswith("Task: ")
    assert not pictures(sent[-1][: len(sent[-1]) // 2]) and pictures(sent[-1][-1:])


@pytest.mark.parametrize(("fitting", "status"), [(8, "failed"), (1, "error")])
def test_a_prompt_that_is_too_long_is_shortened_or_else_an_error(play, fitting, status):
    answered = []

    def look(messages):
        if len(messages) > fitting:
            too_long = ModelOutput.from_content("mockllm", "Too long", stop_reason="model_length")
            return too_long.model_copy(update={"usage": ModelUsage()})
        answered.append(messages)
        return says("look") if len(answered) < 12 else says()

    _, outcome = play(look)
    assert (outcome.status, len(answered)) == (status, 12 * (status == "failed"))


@pytest.mark.desktop
def test_the_picture_fits_the_model_and_its_points_come_back(play, tmp_path):
    sizes = []

    def point(messages):
        sizes.append(pictures(messages)[-1].size)
        hover = json.dumps({"type": "hover", "x": 1092, "y": 273})
        return says("act", action=hover) if len(sizes) == 1 else says()

    play(point, "claude-sonnet-4-6", str(NOTE))
    [steps] = tmp_path.glob("run/**/steps.jsonl")
    action = json.loads(steps.read_text().splitlines()[1])["action"]
    assert (sizes[0], action["x"], action["y"]) == ((1456, 819), 1440, 360)
