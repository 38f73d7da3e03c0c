"""Runs with none of the agent's code: keep of a figure's notes what its picture really shows."""

import base64
import io
import json
import sys

import numpy as np
from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import IdentityTransform
from PIL import Image

MAX_PIXELS = 40_000_000
# The least correlation of a text with its place in the picture, and the least change of colour.
LIKENESS, CONTRAST = 0.8, 8


def shows_text(pixels, dpi, note):
    """Draw the text afresh, and compare its ink with the picture's."""
    height, width = pixels.shape[:2]
    canvas = FigureCanvasAgg(Figure(((width + 0.01) / dpi, (height + 0.01) / dpi), dpi))
    canvas.figure.text(*note["at"], note["text"], transform=IdentityTransform(), **note["style"])
    canvas.draw()
    ink = 255 - np.asarray(canvas.buffer_rgba())[::-1, :, 0]
    rows, columns = np.nonzero(ink)
    if not len(rows):
        return False
    box = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    found = np.abs(pixels[box] - np.median(pixels[box][ink[box] == 0], axis=0)).max(axis=2)
    # A figure whose size is no whole number of pixels is off by up to one.
    shifted = (np.roll(found, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
    return any(np.corrcoef(ink[box].flat, each.flat)[0, 1] > LIKENESS for each in shifted)


def shows_end(pixels, dpi, bar):
    """Whether the colour changes across the bar's whole width, where it is said to end."""
    across = bar["across"]
    (side, start), (other_side, end) = (c[::-1] if across else c for c in bar["corners"])
    left, right = sorted((round(side), round(other_side)))
    strip = (pixels.swapaxes(0, 1) if across else pixels)[:, max(left, 0) : right]
    reach = round(max(dpi / 50, 2))
    colours = np.median(strip[max(round(end) - reach, 0) : round(end) + reach + 1], axis=1)
    return start != end and colours.size and np.ptp(colours, axis=0).max() > CONTRAST


def are_to_scale(bars):
    lengths = [bar["length"] for bar in bars]
    ends = [bar["corners"][1][1 - bar["across"]] for bar in bars]
    fitted = np.polyval(np.polyfit(lengths, ends, 1), lengths)
    return np.abs(fitted - ends).max() < 1 and np.ptp(ends) > 10


def middle(bar):
    return np.mean(bar["corners"], axis=0)[bar["across"]]


def see(picture, notes):
    image = Image.open(io.BytesIO(base64.b64decode(picture)), formats=["PNG"])
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
    # From the bottom up, as Matplotlib counts, and with all that is transparent alike.
    pixels = np.asarray(image.convert("RGBA").convert("RGBa"))[::-1].astype(np.int16)
    dpi, rcParams["text.hinting"] = notes["dpi"], notes["hinting"]

    def label_of(bar, kind="label"):
        label = bar.get(kind)
        if not label or not shows_text(pixels, dpi, label):
            return ""
        nearest = min(bars, key=lambda each: abs(middle(each) - label["at"][bar["across"]]))
        return label["text"] if nearest is bar else ""

    bars = [bar for bar in notes["bars"] if shows_end(pixels, dpi, bar)]
    bars.sort(key=lambda bar: -middle(bar) if bar["across"] else middle(bar))
    return {
        "titles": [note["text"] for note in notes["titles"] if shows_text(pixels, dpi, note)],
        "bars": [(label_of(b), b["length"]) for b in bars] if bars and are_to_scale(bars) else [],
        "captions": [label_of(bar, "caption") for bar in bars],
    }


try:
    report = see(**json.load(sys.stdin))
except Exception as error:  # Both the picture and the notes may be anything.
    report = {"unreadable": f"{type(error).__name__}: {error}"}
json.dump(report, sys.stdout)
