"""The one place where pictures are shrunk for a model, and its points are brought back."""

import io

from PIL import Image

from deskwork.core.agent import AgentOptions
from deskwork.core.observation import Point

THOUSAND = 1000
JPEG_QUALITY = 90


class Frame:
    """One screenshot as a model sees it."""

    def __init__(self, screenshot: bytes, options: AgentOptions) -> None:
        self.screen_size = width, height = Image.open(io.BytesIO(screenshot)).size
        longest = max(width, height)
        scale = min(1, (options.image_edge or longest) / longest)
        # The size of the picture that is sent.
        self.size = max(1, round(width * scale)), max(1, round(height * scale))
        self.picture = self.shrink(screenshot)
        # Where the model puts the screen's bottom right corner.
        self._extent = (THOUSAND, THOUSAND) if options.coordinates == "thousandths" else self.size

    def shrink(self, picture: bytes) -> bytes:
        """A picture of the same screen, such as a marked copy, at the size that is sent."""
        image = Image.open(io.BytesIO(picture))
        if image.size == self.size:
            return picture
        shrunk = io.BytesIO()
        image.convert("RGB").resize(self.size, Image.Resampling.LANCZOS).save(
            shrunk, "JPEG", quality=JPEG_QUALITY
        )
        return shrunk.getvalue()

    def to_screen(self, x: float, y: float) -> Point:
        """A model's point in the screenshot's pixels. One that is off the picture stays off it."""
        (width, height), (across, down) = self.screen_size, self._extent
        return Point(_to_pixels(x, across, width), _to_pixels(y, down, height))

    def to_model(self, point: Point) -> Point:
        """A point of the screenshot in the model's units, as whole numbers."""
        (width, height), (across, down) = self.screen_size, self._extent
        return Point(round(point.x * across / width), round(point.y * down / height))


def _to_pixels(value: float, extent: int, pixels: int) -> float:
    scaled = round(value * pixels / extent, 1)
    # The far edge, such as 1000 of 1000, means the last pixel and not the one after it.
    return min(scaled, pixels - 1) if value <= extent else scaled
