"""A picture as a network takes it, and where its line lies."""

import cv2
import numpy as np

from timt_baselines.config import Image
from timt_baselines.data.stored import Shown
from timt_baselines.networks.rectifier import COLUMNS, OVERSAMPLING
from timt_data.arrays import Pixels, Points
from timt_data.media import as_grey, as_rgb

_HALF_BAND = 0.7
"""In em: room for ascenders, descenders and a wave."""


def fiducials(line: Shown) -> Points:
    """(20, 2): the straight band around the words, or NaN if they are not known."""
    if not line.words:
        return np.full((2 * COLUMNS, 2), np.nan, np.float32)
    height, width = line.pixels.shape[:2]
    corners = line.corners / (width / 2, height / 2) - 1
    x, y = ((corners[:, :2] + corners[:, :1:-1]) / 2).reshape(-1, 2).T
    off_centre = x - x.mean()
    slope = off_centre @ y / (off_centre @ off_centre + 1e-9)
    columns = np.linspace(-1, 1, COLUMNS)
    middle, half = y.mean() + slope * (columns - x.mean()), 2 * _HALF_BAND * line.em / height
    rows = np.concatenate([middle - half, middle + half])
    return np.stack([np.tile(columns, 2), rows], axis=1, dtype=np.float32)


def fitted(pixels: Pixels, image: Image) -> Pixels:
    height = image.height * (OVERSAMPLING if image.rectifier == "band" else 1)
    return stretched(pixels, height, image.width, image.color)


def stretched(pixels: Pixels, height: int, width: int, color: bool) -> Pixels:
    """(height, width, colors)"""
    pixels = as_rgb(pixels) if color else as_grey(pixels)
    # One side at a time: OpenCV averages areas only if no side grows.
    for size in ((width, len(pixels)), (width, height)):
        shrinks = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
        pixels = cv2.resize(
            pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        )
    return pixels.reshape(height, width, -1)
