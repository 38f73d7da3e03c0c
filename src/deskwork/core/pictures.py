"""Screenshots as JPEG files."""

import io

from PIL import Image


def jpeg_of(picture: Image.Image, quality: int = 85) -> bytes:
    picture.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=quality)
    return encoded.getvalue()


def blank_jpeg(size: tuple[int, int], colour: str) -> bytes:
    return jpeg_of(Image.new("RGB", size, colour))
