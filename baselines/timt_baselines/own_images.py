"""Translating a user's image files."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from timt_baselines.line_finder import cut_lines, read_lines
from timt_baselines.model import BATCH, Output
from timt_baselines.ocr_engine import OcrEngine
from timt_baselines.prediction import with_pages
from timt_baselines.systems import System
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath, as_strings, find_files, new_folder
from timt_data.media import is_image, read_image

_log = logging.getLogger(__name__)

Line = TypeVar("Line")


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
        lines = _lines(system, files, whole or system.reads_pages)
        for batch in batches(map(partial(_joined, system), files, lines), BATCH):
            outputs: Iterable[Output] = batch
            if folder and system.drawer:
                outputs = with_pages(system, batch, folder, list(islice(names, len(batch))))
            for output in outputs:
                rows.append(f"{json.dumps(output, ensure_ascii=False)}\n")
                yield output
        if folder:
            (folder / "outputs.jsonl").write_bytes("".join(rows).encode(errors="replace"))


def _lines(system: System, files: Sequence[Path], whole: bool) -> Iterator[list[Output]]:
    """Each file's outputs. Lines are found on every core, and translated in batches."""
    if whole:
        chunks = system.for_pages(True).read_in_chunks(map(read_image, files))
        return ([output] for chunk in chunks for output in chunk)
    if isinstance(system.reader, OcrEngine):
        return _by_file(read_lines(system.reader, files), system.completed)
    return _by_file(cut_lines(files), system.read)


def _by_file(
    found: Iterable[list[Line]], finish: Callable[[list[Line]], list[Output]]
) -> Iterator[list[Output]]:
    for batch in batches(found, BATCH):
        outputs = iter(finish([line for lines in batch for line in lines]))
        yield from (list(islice(outputs, len(lines))) for lines in batch)


def _joined(system: System, file: Path, lines: Sequence[Output]) -> Output:
    # A decoder would make up a sentence for a picture that has no letters.
    read = [line for line in lines if line.get("transcript", line.get("translation"))]
    if not read:
        _log.info("%s: no text was found.", file)
    texts = {key: "\n".join(each[key] for each in read) for key in system.fields}
    return {"file": str(file)} | texts


def _page_names(files: Sequence[Path]) -> Iterator[str]:
    """Each file's own, with its number if another has the same."""
    stems = [file.stem[:60].encode(errors="replace").decode().lstrip(".") for file in files]
    clashing = len({stem.casefold() for stem in stems}) < len(stems) or not all(stems)
    return (f"{f'{number}-' * clashing}{stem}.png" for number, stem in enumerate(stems, 1))
