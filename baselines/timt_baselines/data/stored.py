"""Pictures with their words, whether a dataset holds them or they are drawn afresh."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from timt_data.arrays import Pixels, Points
from timt_data.dataset.read import RowGroups
from timt_data.effects.encode import decode
from timt_data.errors import TimtError, UndrawableError
from timt_data.render.picture import Picture

_KEPT_GROUPS = 100


class Shown(NamedTuple):
    pixels: Pixels
    words: Sequence[str] = ()
    """Imported pictures have none."""
    lines: Sequence[int] = ()
    corners: Points = np.empty((0, 4, 2), np.float32)
    """Of each word, in pixels."""
    em: float = 0

    @classmethod
    def of_picture(cls, picture: Picture[Any]) -> Self:
        texts, lines, quads = picture.word_columns
        return cls(picture.array, texts, lines, quads.reshape(-1, 4, 2), picture.style["font_size"])

    @classmethod
    def of_row(cls, row: dict[str, Any], side: str = "source") -> Self:
        pixels = decode(row[f"{side}_image"]["bytes"])
        if not (words := row[f"{side}_words"]):
            return cls(pixels)
        texts, lines, quads = ([word[key] for word in words] for key in ("text", "line", "quad"))
        return cls(pixels, texts, lines, np.reshape(quads, (-1, 4, 2)), row["style"]["font_size"])


def columns_of(sides: Sequence[str]) -> list[str]:
    """Those that `Shown.of_row` reads."""
    return [f"{side}_{part}" for side in sides for part in ("image", "words")] + ["style.font_size"]


def stored_rows(folder: Path, sides: Sequence[str]) -> RowGroups:
    return RowGroups(folder, "train", columns_of(sides), _KEPT_GROUPS)


@contextmanager
def drawing_afresh(instead: str) -> Iterator[None]:
    """`instead` is the setting that does without."""
    try:
        yield
    except UndrawableError as error:
        raise TimtError(
            f"A sentence of train cannot be drawn afresh ({error}). Name the dataset's fonts "
            f"with --set data.fonts=PATH, or use its pictures alone: --set {instead}."
        ) from None
