"""RapidOCR, which reads Latin script, Chinese and Japanese with the models in its wheel."""

from functools import cache, cached_property
from importlib.metadata import version
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from timt_data.arrays import Pixels, Points
from timt_data.errors import TimtError, needs_extra
from timt_data.media import size_of
from timt_data.ocr.reader import Found, Reader

_SMALL = 32
"""Pictures this low are enlarged twice, which the detector needs."""
_LINE_SHAPED = 3
"""Times as wide as high."""
_LOWEST_PAGE = 128
"""Pixels. A lower picture is a word or a short line, whatever its shape."""
_WIDEST_SPACE = 1.5
"""Within a line, in its heights."""
_SETTINGS = {
    "Global.log_level": "error",
    # Detection and recognition only: the classifier turns some upright lines over.
    "Global.use_cls": False,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
}
_AS_IT_IS = {"Det.limit_side_len": _SMALL, "Global.use_vertical_padding": False}
"""For a line. By default it would be padded with black, and enlarged until it is 736 pixels high:
that takes over ten times as long, and the detector then misses letters that have grown too big."""


def is_line_shaped(image: Pixels) -> bool:
    return bool(image.shape[1] >= _LINE_SHAPED * image.shape[0])


@cache
def _engine(for_lines: bool) -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError:
        raise TimtError(f"RapidOCR {needs_extra('ocr')}") from None
    return RapidOCR(params=_SETTINGS | (_AS_IT_IS if for_lines else {}))


class RapidReader(Reader):
    """Runs on one thread: a process for each core reads more than a thread for each does."""

    detects = True

    def __init__(self) -> None:
        _engine(True)  # which refuses if it is not installed
        self.engine = self.name = f"RapidOCR {version('rapidocr')}"

    @cached_property
    def alphabet(self) -> frozenset[str]:
        engine = _engine(True)
        # The engine loads its recogniser, which holds the alphabet, when it first needs it.
        engine.recognize_txt([np.zeros((_SMALL, _SMALL, 3), np.uint8)])
        return frozenset(engine.text_rec.postprocess_op.character)

    def read_line(self, image: Pixels) -> str:
        """All that is found, from left to right; from the top down if that is how it runs."""
        found = _detect(image, for_lines=True)
        spans = np.ptp(np.concatenate([f.quad for f in found]), axis=0) if found else (0, 0)
        axis = int(spans[1] > spans[0])
        return " ".join(text for _, text in sorted(found, key=lambda f: f.quad[0, axis]))

    def find(self, image: Pixels) -> list[Found]:
        return [piece for row in self.rows(image) for piece in row]

    def lines(self, image: Pixels) -> list[str]:
        return [" ".join(piece.text for piece in row) for row in self.rows(image)]

    def rows(self, image: Pixels) -> list[list[Found]]:
        """The lines from the top down, each with its pieces from left to right."""
        found = _detect(image, is_line_shaped(image) or len(image) < _LOWEST_PAGE)
        # Lines are told apart across the direction in which the text runs.
        dx, dy = sum((f.quad[1] - f.quad[0] for f in found), np.array([1.0, 0.0]))

        def depths(quad: Points) -> Points:
            return quad[:, 1] - quad[:, 0] * np.float32(dy / dx)

        rows: list[list[Found]] = []
        for piece in sorted(found, key=lambda f: depths(f.quad).mean()):
            if not rows or depths(piece.quad).mean() > depths(rows[-1][0].quad).max():
                rows.append([])
            rows[-1].append(piece)
        return [line for row in rows for line in _apart(sorted(row, key=lambda f: f.quad[0, 0]))]


def _apart(row: list[Found]) -> list[list[Found]]:
    """Texts that stand side by side, as on two signs or in two columns, are not one line."""
    lines = [row[:1]]
    for before, piece in pairwise(row):
        if piece.quad[0, 0] - before.quad[1, 0] > _WIDEST_SPACE * min(size_of(piece.quad)):
            lines.append([])
        lines[-1].append(piece)
    return lines


def _detect(image: Pixels, for_lines: bool) -> list[Found]:
    zoom = 2 if image.shape[0] <= _SMALL else 1
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    found = _engine(for_lines)(
        cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if image.ndim == 2 else cv2.COLOR_RGB2BGR)
    )
    texts = getattr(found, "txts", None)
    return list(map(Found, np.asarray(found.boxes, np.float32) / zoom, texts)) if texts else []
