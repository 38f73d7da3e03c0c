"""Metrics of pictures."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from .verdict import PASSED, Check, Verdict

_WINDOW = 7


def compare_images(gold: Path) -> Check:
    wanted = Image.open(gold).convert("L")

    def check(result: Path) -> Verdict:
        got = Image.open(result).convert("L")
        size = min(wanted.size, got.size)
        first, second = (
            np.asarray(image.resize(size, Image.Resampling.LANCZOS), dtype=np.float64)
            for image in (wanted, got)
        )
        if (similarity := _structural_similarity(first, second)) > 0.98:
            return PASSED
        return Verdict(0, "a structural similarity above 0.98", f"{similarity:.4f}")

    return check


def compare_metabase_images(gold: Path) -> Check:
    """Charts are mostly background, so, as upstream, a blank picture can pass."""
    wanted = _green(gold)

    def check(result: Path) -> Verdict:
        if (correlation := _histogram_correlation(wanted, _green(result))) > 0.91:
            return PASSED
        return Verdict(0, "a correlation of histograms above 0.91", f"{correlation:.4f}")

    return check


def compare_jupyterlab_images(gold: Path) -> Check:
    """As upstream, the same pixels pass in any order, and one changed pixel fails."""
    wanted = _green(gold)

    def check(result: Path) -> Verdict:
        if (correlation := _histogram_correlation(wanted, _green(result))) == 1:
            return PASSED
        return Verdict(0, "a correlation of histograms of exactly 1", str(correlation))

    return check


def _structural_similarity(x: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """With scikit-image's defaults: uniform windows within the picture, and sample covariance."""

    def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        for axis in (0, 1):
            values = sliding_window_view(values, _WINDOW, axis=axis).mean(axis=-1)
        return values

    mean_x, mean_y = mean(x), mean(y)
    sample = _WINDOW**2 / (_WINDOW**2 - 1)
    variances = sample * (mean(x * x) - mean_x**2 + mean(y * y) - mean_y**2)
    covariance = sample * (mean(x * y) - mean_x * mean_y)
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    luminance = (2 * mean_x * mean_y + c1) / (mean_x**2 + mean_y**2 + c1)
    return float(np.mean(luminance * (2 * covariance + c2) / (variances + c2)))


def _green(file: Path) -> Image.Image:
    return Image.open(file).convert("RGBA").getchannel("G")


def _histogram_correlation(first: Image.Image, second: Image.Image) -> float:
    small, large = sorted((first, second), key=lambda image: image.size)
    if large.width != small.width:
        size = small.width, max(large.height * small.width // large.width, 1)
        # Plain bilinear sampling. `resize` would also blur, which makes up colours.
        whole = (0, 0, *large.size)
        large = large.transform(size, Image.Transform.EXTENT, whole, Image.Resampling.BILINEAR)
    x, y = small.histogram(), large.histogram()

    # In whole numbers, so that rounding cannot decide whether it is exactly 1.
    def covariance(a: list[int], b: list[int]) -> int:
        return len(a) * sum(i * j for i, j in zip(a, b, strict=True)) - sum(a) * sum(b)

    shared, spread = covariance(x, y), covariance(x, x) * covariance(y, y)
    if not spread:
        return float(x == y)
    return math.copysign(math.sqrt(Fraction(shared**2, spread)), shared)
