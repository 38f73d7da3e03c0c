"""Set-of-mark pictures: the screenshot with each element outlined and labelled with its id."""

import io
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from deskwork.core.observation import Box, Element, Observation

# Each is dark enough for white digits, and unlike the one before it.
_COLOURS = ("#c2183c", "#1558d6", "#1b7a34", "#8a24b8", "#a85200", "#00707a", "#b0167f", "#454f5e")
# The least change in brightness that counts as part of a letter or an icon.
_INK_CONTRAST = 60
# How many label sizes away a label may go to find room. A line then joins it to its element.
_MAX_RINGS = 12


def draw_marks(observation: Observation) -> bytes:
    """A PNG of the screenshot's size. Labels keep clear of each other, and of text if they can."""
    picture = Image.open(io.BytesIO(observation.screenshot)).convert("RGB")
    # A spreadsheet's headers name its cells already, and labels would hide their values.
    labels = place_labels([e for e in observation.elements if e.role != "sheetcell"], picture)
    font = ImageFont.load_default(_label_height(picture))
    line = max(1, _label_height(picture) // 12)
    pen = ImageDraw.Draw(picture)
    colours = {element: _COLOURS[element.id % len(_COLOURS)] for element in labels}
    for element, label in labels.items():
        box = element.box
        pen.rectangle(_corners(box), outline=colours[element], width=line)
        if not _grown(box, 1).overlap(label):
            x, y = label.center
            nearest = (min(max(x, box.x), box.right), min(max(y, box.y), box.bottom))
            pen.line([label.center, nearest], fill=colours[element], width=line)
    # Labels come last, so that no outline crosses one.
    for element, label in labels.items():
        pen.rectangle(_corners(label), fill=colours[element])
        pen.text(label.center, str(element.id), "white", font, anchor="mm", stroke_width=0.2)
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def place_labels(elements: list[Element], picture: Image.Image) -> dict[Element, Box]:
    """Where each visible element's label goes."""
    screen, height = Box(0, 0, *picture.size), _label_height(picture)
    shown = {each: box for each in elements if (box := each.box.overlap(screen))}
    ink, taken, claimed = _Mask.of_ink(picture), _Mask(picture.size), _Mask(picture.size)
    for box in shown.values():
        if box.height < 5 * height:
            claimed.add(box)

    def harm(place: Box, own: Box) -> int:
        """Hiding ink is bad, and so is sitting on another element, whose label it would seem."""
        inside = place.overlap(own)
        astray = claimed.count(place) - (claimed.count(inside) if inside else 0)
        # Rounded, so that of places that do about as much harm, the earliest wins.
        return 4 * (16 * ink.count(place) + max(0, astray)) // (place.width * place.height)

    labels = {}
    # Small elements have the fewest good places, so they choose first.
    for element, box in sorted(shown.items(), key=lambda pair: pair[1].width * pair[1].height):
        width = round(0.6 * height * len(str(element.id))) + 4
        label = Box(box.x, box.y, width, height)
        for ring in range(_MAX_RINGS):
            places = [p for p in _places(box, width, height, ring) if p.overlap(screen) == p]
            if free := [place for place in places if not taken.count(_grown(place, 1))]:
                label = min(free, key=lambda place: harm(place, box))
                break
        taken.add(label)
        labels[element] = label
    return labels


def _label_height(picture: Image.Image) -> int:
    """Models shrink large pictures, so labels grow with them."""
    return max(12, min(picture.width // 128, picture.height // 72))


def _places(box: Box, width: int, height: int, ring: int) -> Iterator[Box]:
    """Places for a label: touching the box in ring 0, and further out in each ring after."""
    left, right = box.x - width * (ring + 1), box.right + width * ring
    above, below = box.y - height * (ring + 1), box.bottom + height * ring
    if ring == 0:
        end, low = box.right - width, box.bottom - height
        inside = [(box.x, box.y), (end, box.y), (box.x, low), (end, low)]
        outside = [(box.x, above), (left, box.y), (right, box.y), (end, above)]
        outside += [(box.x, below), (end, below)]
        has_room = box.width >= 2 * width and box.height >= height
        corners = inside + outside if has_room else outside + inside
    else:
        corners = [(x, y) for x in range(left, right + 1, width + 1) for y in (above, below)]
        corners += [(x, y) for y in range(above, below + 1, height + 1) for x in (left, right)]
        corners.sort(key=lambda corner: abs(corner[0] - box.x) + abs(corner[1] - box.y))
    return (Box(x, y, width, height) for x, y in corners)


class _Mask:
    """A set of pixels, with one integer for each row and one bit for each pixel."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._whole = Box(0, 0, *size)
        self._rows = [0] * size[1]

    @classmethod
    def of_ink(cls, picture: Image.Image) -> "_Mask":
        edges = picture.convert("L").filter(ImageFilter.FIND_EDGES)
        bits = edges.point(lambda level: 255 * (level > _INK_CONTRAST), "1").tobytes("raw", "1;R")
        mask, stride = cls(picture.size), len(bits) // picture.height
        rows = (bits[start : start + stride] for start in range(0, len(bits), stride))
        mask._rows = [int.from_bytes(row, "little") for row in rows]
        return mask

    def add(self, box: Box) -> None:
        rows, bits = self._span(box)
        for y in rows:
            self._rows[y] |= bits

    def count(self, box: Box) -> int:
        rows, bits = self._span(box)
        return sum((self._rows[y] & bits).bit_count() for y in rows)

    def _span(self, box: Box) -> tuple[range, int]:
        part = box.overlap(self._whole) or Box(0, 0, 0, 0)
        return range(part.y, part.bottom), ((1 << part.width) - 1) << part.x


def _grown(box: Box, by: int) -> Box:
    return Box(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)


def _corners(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.right - 1, box.bottom - 1
