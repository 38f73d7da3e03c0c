"""With `--image-edge`, an outside agent sees a smaller picture and points in it."""

import io

import gymnasium
import pytest
from gymnasium import spaces
from PIL import Image
from support import cli_json

from deskwork.core.options import EnvOptions, Limits
from deskwork.interop.mcp_server import Tools
from deskwork.suites.selection import select

pytestmark = pytest.mark.browser

TASK, HALF = "miniwob/click-test", (332, 260)


def click_on(box):
    return {"type": "click", "x": box.center.x / 2, "y": box.center.y / 2}


def test_over_mcp_where_the_cost_is_unknown(tmp_path):
    tools = Tools(select([TASK]), EnvOptions(), Limits(), tmp_path / "run", HALF[0])
    _, picture = tools.start()
    assert Image.open(io.BytesIO(picture.data)).size == HALF
    assert "passed" in tools.act([click_on(tools._episode.screen.elements[0].box)])[0]
    assert cli_json("report", tmp_path / "run")["usage"]["cost"] is None


def test_from_a_shell(tmp_path):
    shown = cli_json("drive", "start", TASK, "--image-edge=332", "--name=half", cwd=tmp_path)
    x, y, width, height = shown["elements"][0]["box"]
    size = Image.open(shown["screenshot"]).size
    click = f'{{"type": "click", "x": {x + width / 2}, "y": {y + height / 2}}}'
    cli_json("drive", "act", click, "--name=half")
    assert (size, cli_json("drive", "finish", "--name=half")["status"]) == (HALF, "passed")


def test_in_gymnasium_whose_spaces_can_be_flattened():
    with gymnasium.make("deskwork.interop.gym:Deskwork-v0", task=TASK, image_edge=332) as env:
        observation, info = env.reset(seed=0)
        assert observation["screenshot"].shape == (260, 332, 3)
        space = env.observation_space
        assert not space.is_np_flattenable
        assert spaces.flatten(space, observation) in spaces.flatten_space(space)
        assert env.step(click_on(info["seen"].elements[0].box))[1] == 1
