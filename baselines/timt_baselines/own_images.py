"""Translating a user's image files."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from timt_baselines.model import Output
from timt_baselines.systems import System
from timt_data.arrays import Pixels
from timt_data.errors import TimtError
from timt_data.files import Paths, as_strings, find_files
from timt_data.media import is_image, read_image, size_of, upright
from timt_data.ocr.readers import rapid_reader

_log = logging.getLogger(__name__)

_FILLED = 0.8, 0.2
"""The shares of its width and height that a line takes up in a picture of that line alone."""
_LINE_SHAPED = 3
"""Times as wide as high."""


def image_files(paths: Paths) -> list[Path]:
    """Files as they are given, and the images under each folder. A file that is none is refused."""
    files = []
    for path in (Path(each).expanduser() for each in as_strings(paths)):
        inside = [(path / name if path.is_dir() else path) for _, name in find_files(path)]
        if not (images := list(filter(is_image, inside))):
            raise TimtError(
                f"{path} {'holds' if path.is_dir() else 'is'} no image that timt reads."
            )
        if others := len(inside) - len(images):
            _log.info("%s: passed over %d files that are no images.", path, others)
        files += images
    return files


def lines_in(picture: Pixels) -> list[Pixels]:
    """The picture itself if it is one line, or else each line that RapidOCR finds in it."""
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
    if not quads and picture.shape[1] >= _LINE_SHAPED * picture.shape[0]:
        return [picture]  # the detector misses some lines that are cropped tight
    return [upright(picture, quad) for quad in quads if min(size_of(quad)) > 1]


def translate_images(system: System, paths: Paths, *, whole: bool = False) -> Iterator[Output]:
    """For each image in turn, its `file` and the system's outputs, with a line for each of its own.

    `whole` takes each image as one line, and is much faster.
    """
    fields = system.fields
    for file in image_files(paths):
        picture = read_image(file)
        lines = system.read([picture] if whole else lines_in(picture))
        # A decoder would make up a sentence for a picture that has no letters.
        read = [line for line in lines if line.get("transcript") != ""]
        if not read:
            _log.info("%s: no text was found.", file)
        yield {"file": str(file)} | {key: "\n".join(each[key] for each in read) for key in fields}
