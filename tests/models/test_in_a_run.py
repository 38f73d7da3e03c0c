"""What a provider's failures do to a whole run."""

import pytest
from models.wire import openai_error
from support import cli

pytestmark = pytest.mark.browser


def run(server, tmp_path):
    model = ["--model=openai:gpt-4o", f"--base-url={server.url}"]
    return cli(
        "run", "miniwob/click-test", "--seed=1", "--seed=2", "--jobs=1", *model, cwd=tmp_path
    )


def test_a_retry_is_shown_and_a_bad_key_stops_the_run(server, tmp_path):
    server.script(openai_error(500, "Try again"), openai_error(401, "Wrong key", "invalid_api_key"))
    done = run(server, tmp_path)
    assert (done.returncode, len(server.requests)) == (1, 2)
    assert "Try again" in done.stderr
    assert "OPENAI_API_KEY" in done.stderr


def test_a_rejected_request_is_an_error_of_each_episode(server, tmp_path):
    server.script(*[openai_error(400, "Too long", "context_length_exceeded")] * 2)
    done = run(server, tmp_path)
    assert done.returncode == 1
    assert "Success: none scored, errors: 2" in done.stdout
