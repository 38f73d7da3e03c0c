"""Reading a number off a marked picture, as a scripted model's eyes."""

import io
import math
from collections import Counter
from functools import cache

from PIL import Image

from deskwork.core.observation import Box, Element, Observation
from deskwork.screen.marks import draw_marks, place_labels


def number_on(picture, box, highest):
    """The number on the tag that belongs to the outline of `box`, or None if it has no outline."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    right, bottom = box.right - 1, box.bottom - 1
    edge = [(x, y) for x in range(box.x, right) for y in (box.y, bottom)]
    edge += [(x, y) for y in range(box.y, bottom) for x in (box.x, right)]
    [(colour, count)] = Counter(map(image.getpixel, edge)).most_common(1)
    if count <= len(edge) / 2:
        return None
    pixels, distances = image.tobytes(), {}
    for number in range(1, highest + 1):
        tag = _tag(number, image.size)
        if tag.getpixel((0, 0)) == colour and (place := _find(tag, image, pixels)):
            x, y = place.center
            distances[number] = math.hypot(
                max(box.x - x, 0, x - right), max(box.y - y, 0, y - bottom)
            )
    return min(distances, key=distances.get, default=None)


@cache
def _tag(number, size):
    """What the tag with this number looks like."""
    blank, encoded = Image.new("RGB", size, "white"), io.BytesIO()
    blank.save(encoded, "BMP")
    element = Element(number, "button", "", Box(100, 100, 200, 100))
    place = place_labels([element], blank)[element]
    marked = Image.open(io.BytesIO(draw_marks(Observation(encoded.getvalue(), [element], ""))))
    return marked.crop((place.x, place.y, place.right, place.bottom))


def _find(tag, image, pixels):
    middle = tag.height // 2
    row, at = tag.crop((0, middle, tag.width, middle + 1)).tobytes(), -1
    while (at := pixels.find(row, at + 1)) >= 0:
        y, x = divmod(at // 3, image.width)
        place = Box(x, y - middle, *tag.size)
        if image.crop((place.x, place.y, place.right, place.bottom)).tobytes() == tag.tobytes():
            return place
    return None
