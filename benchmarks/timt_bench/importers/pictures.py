"""The stored form of an imported image."""

from contextlib import suppress

import cv2

from timt_data.arrays import Pixels, Points
from timt_data.effects.encode import decode
from timt_data.errors import TimtError
from timt_data.media import as_png, as_rgb, is_plain_jpeg, read_image, size_of, upright


def stored(data: bytes, name: str) -> bytes:
    """The file's own bytes, unless readers could differ on its rotation, colours or format."""
    if is_plain_jpeg(name, data):
        with suppress(ValueError):
            decode(data)  # or it is damaged
            return data
    pixels = read_image(name, data=data)
    with suppress(ValueError):
        plain = as_rgb(decode(data))
        if plain.shape == pixels.shape and cv2.absdiff(plain, pixels).max() <= 2:
            return data
    return as_png(pixels)


def cropped(page: Pixels, quad: Points) -> Pixels:
    """The quad (4, 2), clockwise from the text's top left, as an upright rectangle."""
    rows, columns, _ = page.shape
    slack = 0.05 * max(rows, columns)
    if not ((quad > -slack).all() and (quad < (columns + slack, rows + slack)).all()):
        raise TimtError(f"the box lies outside the image, which is {columns}×{rows}")
    if min(size_of(quad)) < 2 or cv2.contourArea(quad, True) <= 0 or not cv2.isContourConvex(quad):
        raise TimtError("the box is empty, or its corners do not run clockwise; give it in pixels")
    return upright(page, quad)
