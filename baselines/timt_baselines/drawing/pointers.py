"""Which character of its text each patch of a page shows, from the boxes of the words."""

from collections.abc import Mapping

import numpy as np

from timt_baselines.data.stored import Shown
from timt_baselines.pages.letters import letter_places
from timt_baselines.vocabulary import EOS, Vocabulary

_TALL_LETTERS = 0.3
"""In em: how far above a line's middle its ink is well begun."""


def units_of(vocabulary: Vocabulary, text: str) -> tuple[list[int], list[int]]:
    """A text's tokens, closed by EOS, and for each character the position of its token."""
    tokens, positions = vocabulary.encode(text), vocabulary.units(text)
    start = positions[0] if positions else len(tokens)  # after a space that stands alone
    return [*tokens[start:], EOS], [position - start for position in positions]


def shown_characters(
    text: str, page: Shown, grid: tuple[int, int], widths: Mapping[str, float]
) -> np.ndarray:
    """(rows, columns). A row of patches follows the last line that begins in it or above it, and
    each patch that line's nearest character. Above the first line, all have the first."""
    (rows, columns), places = grid, letter_places(text, page, widths)
    letters = np.flatnonzero(~np.isnan(places[:, 0]))
    lines = np.repeat(page.lines, list(map(len, page.words)))
    own = lines == np.unique(lines)[:, None]
    tops = own @ places[letters, 1] / own.sum(1) - _TALL_LETTERS * page.em / len(page.pixels)
    across = np.abs((np.arange(columns)[:, None] + 0.5) / columns - places[letters, 0])
    nearest = np.pad(letters[(across + ~own[:, None]).argmin(2)], ((1, 0), (0, 0)))
    shown: np.ndarray = nearest[(tops < np.arange(1, rows + 1)[:, None] / rows).sum(1)]
    return shown
