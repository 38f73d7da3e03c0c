"""The one place where pictures are shrunk for a model, and its points are brought back."""

import io
from functools import cached_property

from PIL import Image

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.core.pictures import jpeg_of
from deskwork.models.pictures import picture_size

THOUSAND = 1000
JPEG_QUALITY = 90


class Frame:
    """One screenshot as a model sees it."""

    def __init__(self, screenshot: bytes, options: AgentOptions) -> None:
        self._screenshot = screenshot
        self.screen_size = Image.open(io.BytesIO(screenshot)).size
        # The size of the picture that is sent.
        self.size = picture_size(self.screen_size, options)
        # Where the model puts the screen's bottom right corner.
        self.extent = (THOUSAND, THOUSAND) if options.coordinates == "thousandths" else self.size

    @cached_property
    def picture(self) -> bytes:
        return self.shrink(self._screenshot)

    @property
    def pixels_per_unit(self) -> tuple[float, float]:
        """How many pixels of the screen one of the model's units is, across and down."""
        (width, height), (across, down) = self.screen_size, self.extent
        return width / across, height / down

    def shrink(self, picture: bytes) -> bytes:
        """A picture of the same screen, such as a marked copy, at the size that is sent."""
        image = Image.open(io.BytesIO(picture))
        if image.size == self.size:
            return picture
        return _resized(image, self.size)

    def zoom(self, left: float, top: float, right: float, bottom: float) -> bytes:
        """A region that the model names, cut from the full screenshot and as large as fits."""
        across, down = self.extent
        if not (0 <= left < right <= across and 0 <= top < bottom <= down):
            raise ActionError(f"A region must lie between (0, 0) and ({across}, {down}).")
        corners = (*self.to_screen(left, top), *self.to_screen(right, bottom))
        x, y, last_x, last_y = map(int, corners)
        region = Image.open(io.BytesIO(self._screenshot)).crop((x, y, last_x + 1, last_y + 1))
        scale = min(self.size[0] / region.width, self.size[1] / region.height)
        return _resized(region, _scaled(region.size, scale))

    def to_screen(self, x: float, y: float) -> Point:
        """A model's point in the screenshot's pixels. One that is off the picture stays off it."""
        (width, height), (across, down) = self.screen_size, self.extent
        return Point(_to_pixels(x, across, width), _to_pixels(y, down, height))

    def to_model(self, point: Point) -> Point:
        """A point of the screenshot in the model's units, as whole numbers."""
        (width, height), (across, down) = self.screen_size, self.extent
        return Point(round(point.x * across / width), round(point.y * down / height))


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _resized(image: Image.Image, size: tuple[int, int]) -> bytes:
    return jpeg_of(image.convert("RGB").resize(size, Image.Resampling.LANCZOS), JPEG_QUALITY)


def _to_pixels(value: float, extent: int, pixels: int) -> float:
    scaled = round(value * pixels / extent, 1)
    # The far edge, such as 1000 of 1000, means the last pixel and not the one after it.
    return min(scaled, pixels - 1) if value <= extent else scaled
