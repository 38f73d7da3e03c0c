import io
import itertools

from PIL import Image, ImageDraw

from deskwork.core.observation import Box, Element, Observation
from deskwork.screen.marks import draw_marks, place_labels

SIZE = (640, 360)


def buttons(*boxes):
    return [Element(100 + n, "button", "", box) for n, box in enumerate(boxes)]


def blank():
    return Image.new("RGB", SIZE, "white")


def test_labels_on_a_crowded_screen_stay_apart_and_in_sight():
    icons = [Box(16 * column, 16 * row, 15, 15) for column in range(20) for row in range(6)]
    nested = [Box(620, 340, 20, 20)] * 5
    labels = place_labels(buttons(*icons, *nested), blank()).values()
    assert len(labels) == 125
    assert all(label.overlap(Box(0, 0, *SIZE)) == label for label in labels)
    assert not any(a.overlap(b) for a, b in itertools.combinations(labels, 2))


def test_labels_in_a_list_sit_in_their_own_rows_and_off_the_words():
    picture, rows = blank(), [Box(0, 20 * row, 200, 20) for row in range(10)]
    for row in rows:
        ImageDraw.Draw(picture).text((2, row.y + 2), "Some words", "black")
    for element, label in place_labels(buttons(*rows), picture).items():
        assert element.box.overlap(label) == label
        assert label.x > 100


def test_the_picture_is_a_png_with_each_label_drawn():
    blank().save(screenshot := io.BytesIO(), "JPEG")
    seen = Observation(screenshot.getvalue(), buttons(Box(99, 99, 60, 20), Box(900, 9, 5, 5)), "")
    picture = Image.open(io.BytesIO(draw_marks(seen)))
    assert (picture.format, picture.size) == ("PNG", SIZE)
    (label,) = place_labels(seen.elements, blank()).values()
    darkest, lightest = (
        picture.crop((label.x, label.y, label.right, label.bottom)).convert("L").getextrema()
    )
    assert lightest - darkest > 100
