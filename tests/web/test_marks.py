import io
import itertools

from PIL import Image

from deskwork.core.observation import Box, Element, Observation, Text
from deskwork.screen.marks import draw_marks, place_labels

SIZE = (640, 360)


def observation(boxes, texts=()):
    picture = io.BytesIO()
    Image.new("RGB", SIZE, "white").save(picture, "JPEG")
    elements = [Element(100 + n, "button", "", box) for n, box in enumerate(boxes)]
    return Observation(picture.getvalue(), elements, "", texts=list(texts))


def test_labels_on_a_crowded_screen_stay_apart_and_in_sight():
    icons = [Box(16 * column, 16 * row, 15, 15) for column in range(20) for row in range(6)]
    nested = [Box(620, 340, 20, 20)] * 5
    labels = place_labels(observation(icons + nested), SIZE).values()
    assert len(labels) == 125
    assert all(label.overlap(Box(0, 0, *SIZE)) == label for label in labels)
    assert not any(a.overlap(b) for a, b in itertools.combinations(labels, 2))


def test_a_label_avoids_text():
    words = Text("Heading", Box(0, 80, 300, 20))
    (label,) = place_labels(observation([Box(100, 100, 60, 20)], [words]), SIZE).values()
    assert not label.overlap(words.box)


def test_the_picture_is_a_png_with_each_label_drawn():
    seen = observation([Box(100, 100, 60, 20), Box(900, 900, 5, 5)])
    picture = Image.open(io.BytesIO(draw_marks(seen)))
    assert (picture.format, picture.size) == ("PNG", SIZE)
    (label,) = place_labels(seen, SIZE).values()
    darkest, lightest = (
        picture.crop((label.x, label.y, label.right, label.bottom)).convert("L").getextrema()
    )
    assert lightest - darkest > 100
