"""Translating a user's image files."""

import logging
from collections.abc import Iterator
from pathlib import Path

from timt_baselines.model import BATCH, Output
from timt_baselines.systems import System
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.files import Paths, as_strings, find_files
from timt_data.media import is_image, read_image

_log = logging.getLogger(__name__)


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


def translate_images(system: System, paths: Paths) -> Iterator[Output]:
    """For each image in turn, its `file` and the system's outputs."""
    for batch in batches(image_files(paths), BATCH):
        for file, output in zip(batch, system.read(map(read_image, batch)), strict=True):
            yield {"file": str(file), **output}
