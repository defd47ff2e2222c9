"""Tesseract, through its command, for the scripts that RapidOCR's model lacks."""

import logging
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from timt_data.arrays import Pixels, Points
from timt_data.errors import TimtError
from timt_data.media import as_grey
from timt_data.ocr.reader import Found, Reader

_log = logging.getLogger(__name__)

_BLOCK, _LINE = "6", "7"
"""Page segmentation modes."""
_WORD_LEVEL = "5"
_NO_MARKS = str.maketrans("", "", "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}")
"""Tesseract adds these where a line changes direction. No picture shows them."""


class _CrashError(TimtError):
    """Tesseract divides by zero on a few noisy pictures, each time that it is given them."""


class TesseractReader(Reader):
    """`model` is Tesseract's name for a language, such as `ara`."""

    detects = False

    def __init__(self, model: str) -> None:
        package = f"tesseract-ocr-{model.replace('_', '-')}"
        missing = TimtError(
            f"Tesseract's model {model} is not installed. On Debian and Ubuntu: "
            f"apt install tesseract-ocr {package}"
        )
        try:
            heading, *models = _run("tesseract", "--list-langs").splitlines()
        except FileNotFoundError:
            raise missing from None
        folder = re.search('"(.*)"', heading)
        if not folder or model not in models:
            raise missing
        self._model, self._file = model, Path(folder[1]) / f"{model}.traineddata"
        self.engine = f"Tesseract {_run('tesseract', '--version').split()[1]}"
        self.name = f"{self.engine} ({model})"

    @cached_property
    def alphabet(self) -> frozenset[str]:
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder) / "model.lstm-unicharset"
            _run("combine_tessdata", "-e", str(self._file), str(listing))
            # After the count come three entries that stand for no character.
            entries = listing.read_text(encoding="utf-8").split("\n")[4:]
        return frozenset("".join(entry.partition(" ")[0] for entry in entries))

    def read_line(self, image: Pixels) -> str:
        return self.read_many([image], pages=False)[0]

    def read_many(self, images: Sequence[Pixels], pages: bool) -> list[str]:
        texts, _ = self._read(images, _BLOCK if pages else _LINE)
        return [" ".join(text.split()) for text in texts]

    def find(self, image: Pixels) -> list[Found]:
        (text,), table = self._read([image], _BLOCK)
        rows = (row.split("\t") for row in table.split("\n"))
        words = (row for row in rows if row[0] == _WORD_LEVEL and row[-1].strip())
        quads = (_around(list(line)) for _, line in groupby(words, key=lambda word: word[1:5]))
        return list(map(Found, quads, filter(None, map(str.strip, text.split("\n")))))

    def _read(self, images: Sequence[Pixels], mode: str) -> tuple[list[str], str]:
        """Each one's text; and a table of boxes, whose words lack the spacing of Korean or Thai.

        The images go as the pages of one TIFF: starting the command takes longer than a line does.
        """
        _, tiff = cv2.imencodemulti(".tif", list(map(as_grey, images)))
        options = "-l", self._model, "--psm", mode, "txt", "tsv"
        try:
            with tempfile.TemporaryDirectory() as folder:
                _run("tesseract", "-", f"{folder}/read", *options, feed=tiff.tobytes())
                text, table = (Path(folder, f"read.{k}").read_text("utf-8") for k in options[-2:])
        except _CrashError:
            if len(images) > 1:
                return [self._read([image], mode)[0][0] for image in images], ""
            _log.warning("Tesseract crashed on a picture, which counts as reading nothing.")
            return [""], ""
        return text.translate(_NO_MARKS).split("\f")[: len(images)], table.translate(_NO_MARKS)


def _around(words: list[list[str]]) -> Points:
    boxes = np.array([word[6:10] for word in words], np.float32)
    (left, top), (right, bottom) = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def _run(*command: str, feed: bytes = b"") -> str:
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    result = subprocess.run(command, input=feed, capture_output=True, env=one_thread)
    if result.returncode == -signal.SIGFPE:
        raise _CrashError(f"{command[0]} crashed.")
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip() or f"status {result.returncode}"
        raise TimtError(f"{command[0]} failed: {cause}")
    return result.stdout.decode()
