"""Translating a user's image files."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import numpy as np

from timt_baselines.model import BATCH, Output
from timt_baselines.ocr_engine import OcrEngine
from timt_baselines.prediction import with_pages
from timt_baselines.systems import System
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath, as_strings, find_files, new_folder
from timt_data.media import is_image, read_image, size_of, upright
from timt_data.ocr.rapid import is_line_shaped
from timt_data.ocr.readers import rapid_reader

_log = logging.getLogger(__name__)

_FILLED = 0.8, 0.2
"""The shares of its width and height that a line takes up in a picture of that line alone."""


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
    if not quads and is_line_shaped(picture):
        return [picture]  # the detector misses some lines that are cropped tight
    return [upright(picture, quad) for quad in quads if min(size_of(quad)) > 1]


def translate_images(
    system: System, paths: Paths, *, whole: bool = False, out: StrPath | None = None
) -> Iterator[Output]:
    """For each image in turn, its `file` and the system's outputs, with a line for each of its own.

    `whole` takes each image as one text: one line to a model of lines, which is then much faster.
    A model of pages always does. The new folder `out` gets `outputs.jsonl`, and the pages of a
    system that draws.
    """
    files, rows = image_files(paths), []
    names = _page_names(files)
    with new_folder(out) if out else nullcontext() as folder:
        for batch in batches(files, BATCH if whole or system.reads_pages else 1):
            outputs: Iterable[Output] = _outputs(system, batch, whole or system.reads_pages)
            if folder and system.drawer:
                outputs = with_pages(system, list(outputs), folder, list(islice(names, len(batch))))
            for output in outputs:
                rows.append(f"{json.dumps(output, ensure_ascii=False)}\n")
                yield output
        if folder:
            (folder / "outputs.jsonl").write_bytes("".join(rows).encode(errors="replace"))


def _lines(system: System, pictures: Iterable[Pixels], whole: bool) -> Iterable[list[Output]]:
    """Each picture's outputs."""
    if whole:
        return ([each] for each in system.for_pages(True).read(pictures))
    if isinstance(engine := system.reader, OcrEngine):
        read = ([{"transcript": text} for text in engine.reader.lines(each)] for each in pictures)
        return map(system.completed, read)
    return map(system.read, map(lines_in, pictures))


def _outputs(system: System, files: Sequence[Path], whole: bool) -> Iterator[Output]:
    for file, lines in zip(files, _lines(system, map(read_image, files), whole), strict=True):
        # A decoder would make up a sentence for a picture that has no letters.
        read = [line for line in lines if line.get("transcript", line.get("translation"))]
        if not read:
            _log.info("%s: no text was found.", file)
        texts = {key: "\n".join(each[key] for each in read) for key in system.fields}
        yield {"file": str(file)} | texts


def _page_names(files: Sequence[Path]) -> Iterator[str]:
    """Each file's own, with its number if another has the same."""
    stems = [file.stem[:60].encode(errors="replace").decode().lstrip(".") for file in files]
    clashing = len({stem.casefold() for stem in stems}) < len(stems) or not all(stems)
    return (f"{f'{number}-' * clashing}{stem}.png" for number, stem in enumerate(stems, 1))
