"""The lines of a user's picture, cut out or read. Workers run this, so it imports no torch."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from timt_baselines.ocr_engine import OcrEngine, on_every_core
from timt_data.arrays import Pixels
from timt_data.media import read_image, size_of, upright
from timt_data.ocr.rapid import is_line_shaped
from timt_data.ocr.readers import rapid_reader

_FILLED = 0.8, 0.2
"""The shares of its width and height that a line takes up in a picture of that line alone."""


def read_lines(engine: OcrEngine, files: Iterable[Path]) -> Iterator[list[dict[str, str]]]:
    return on_every_core(_read, engine, files)


def cut_lines(files: Iterable[Path]) -> Iterator[list[Pixels]]:
    return on_every_core(_cut, None, files)


def _read(engine: OcrEngine, file: Path) -> list[dict[str, str]]:
    return [{"transcript": text} for text in engine.reader.lines(read_image(file))]


def _cut(_: None, file: Path) -> list[Pixels]:
    """The picture itself if it is one line, or else each line that RapidOCR finds in it."""
    picture = read_image(file)
    quads = [
        np.stack([row[0].quad[0], row[-1].quad[1], row[-1].quad[2], row[0].quad[3]])
        for row in rapid_reader().rows(picture)
        # A round thing often passes for a digit, and a number needs no translation.
        if any(char.isalpha() for piece in row for char in piece.text)
    ]
    if len(quads) == 1:
        width, height = size_of(quads[0])
        if width > _FILLED[0] * picture.shape[1] and height > _FILLED[1] * picture.shape[0]:
            return [picture]
    if not quads and is_line_shaped(picture):
        return [picture]  # the detector misses some lines that are cropped tight
    return [upright(picture, quad) for quad in quads if min(size_of(quad)) > 1]
