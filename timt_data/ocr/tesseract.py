"""Tesseract, through its command, for the scripts that RapidOCR's model lacks."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from timt_data.arrays import Pixels
from timt_data.errors import TimtError
from timt_data.media import as_grey
from timt_data.ocr.reader import Found, Reader

_BLOCK, _LINE = "6", "7"
"""Page segmentation modes."""
_WORD_LEVEL = "5"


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
        self._model = model
        self.engine = f"Tesseract {_run('tesseract', '--version').split()[1]}"
        self.name = f"{self.engine} ({model})"
        self.alphabet = _alphabet(Path(folder[1]) / f"{model}.traineddata")

    def read_line(self, image: Pixels) -> str:
        return self.read_many([image], pages=False)[0]

    def read_many(self, images: Sequence[Pixels], pages: bool) -> list[str]:
        found = self._lines(images, _BLOCK if pages else _LINE)
        return [" ".join(line.text for line in lines) for lines in found]

    def find(self, image: Pixels) -> list[Found]:
        return self._lines([image], _BLOCK)[0]

    def _lines(self, images: Sequence[Pixels], mode: str) -> list[list[Found]]:
        """As the pages of one TIFF, since starting the command takes longer than reading a line."""
        _, tiff = cv2.imencodemulti(".tif", list(map(as_grey, images)))
        options = "-l", self._model, "--psm", mode, "-c", "tessedit_create_tsv=1"
        table = _run("tesseract", "-", "-", *options, feed=tiff.tobytes())
        rows = (row.split("\t") for row in table.split("\n"))
        words = (row for row in rows if row[0] == _WORD_LEVEL and row[-1].strip())
        found: list[list[Found]] = [[] for _ in images]
        for (page, *_), line in groupby(words, key=lambda word: word[1:5]):
            found[int(page) - 1].append(_line(list(line)))
        return found


def _line(words: list[list[str]]) -> Found:
    boxes = np.array([word[6:10] for word in words], np.float32)
    (left, top), (right, bottom) = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    quad = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)
    return Found(quad, " ".join(word[-1].strip() for word in words))


def _alphabet(model_file: Path) -> frozenset[str]:
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "model.lstm-unicharset"
        _run("combine_tessdata", "-e", str(model_file), str(listing))
        # After the count come three entries that stand for no character.
        entries = listing.read_text(encoding="utf-8").split("\n")[4:]
    return frozenset("".join(entry.partition(" ")[0] for entry in entries))


def _run(*command: str, feed: bytes = b"") -> str:
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    result = subprocess.run(command, input=feed, capture_output=True, env=one_thread)
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip() or f"status {result.returncode}"
        raise TimtError(f"{command[0]} failed: {cause}")
    return result.stdout.decode()
