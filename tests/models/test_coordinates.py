import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models.server import picture
from PIL import Image

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.prompting.coordinates import Frame

fractions = st.floats(0, 1)
frames = st.builds(
    lambda size, **options: (Frame(picture(size), AgentOptions(**options)), options),
    st.tuples(st.integers(200, 1400), st.integers(200, 1400)),
    image_edge=st.none() | st.integers(256, 1500),
    coordinates=st.sampled_from(["pixels", "thousandths"]),
)


def opened(data):
    return Image.open(io.BytesIO(data))


@settings(max_examples=60)
@given(frames, fractions, fractions)
def test_a_point_survives_the_trip_to_the_model_and_back(made, across, down):
    frame, options = made
    width, height = frame.screen_size
    assert opened(frame.picture).size == frame.size
    assert max(frame.size) == min(max(width, height), options["image_edge"] or 9999)
    point = Point(across * (width - 1), down * (height - 1))
    back = frame.to_screen(*frame.to_model(point))
    units = (1000, 1000) if options["coordinates"] == "thousandths" else frame.size
    assert back.x == pytest.approx(point.x, abs=width / units[0] / 2 + 0.1)
    assert back.y == pytest.approx(point.y, abs=height / units[1] / 2 + 0.1)
    assert 0 <= back.x < width and 0 <= back.y < height


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [
        ({}, (100, 50), (100, 50)),
        ({"image_edge": 960}, (100, 50), (200, 100)),
        ({"image_edge": 960, "coordinates": "thousandths"}, (500, 250), (960, 270)),
        ({"coordinates": "thousandths"}, (1000, 1000), (1919, 1079)),
        ({"coordinates": "thousandths"}, (1500, -100), (2880, -108)),
    ],
)
def test_known_points(options, given, expected):
    assert Frame(picture((1920, 1080)), AgentOptions(**options)).to_screen(*given) == expected


def test_a_picture_that_fits_is_sent_untouched_and_a_marked_copy_shrinks_alike():
    screenshot = picture((1280, 720))
    assert Frame(screenshot, AgentOptions(image_edge=2000)).picture == screenshot
    frame = Frame(screenshot, AgentOptions(image_edge=640))
    assert opened(frame.shrink(picture((1280, 720), "PNG"))).size == (640, 360)


def test_a_zoom_is_cut_from_the_place_that_the_model_named():
    screen, file = Image.new("RGB", (1280, 720), "white"), io.BytesIO()
    screen.paste("black", (400, 200, 600, 400))
    screen.save(file, "PNG")
    frame = Frame(file.getvalue(), AgentOptions(image_edge=640))
    zoomed = opened(frame.zoom(205, 105, 295, 195))
    assert (zoomed.size, zoomed.convert("L").getextrema()) == ((360, 360), (0, 0))
    with pytest.raises(ActionError, match="region must lie"):
        frame.zoom(600, 0, 700, 100)
