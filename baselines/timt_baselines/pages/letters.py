"""Where the letters of a page stand, from the boxes of its words."""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.linalg import lsqr

from timt_baselines.data.stored import Shown
from timt_data.arrays import Points

_MEASURED = 500
"""Pages that the widths of letters are taken from."""


def letter_widths(pages: Iterable[Shown]) -> dict[str, float]:
    """Those that best add up to the words' widths, as multiples of the mean."""
    pages = list(islice(pages, _MEASURED))
    words = [word for page in pages for word in page.words]
    widths = np.concatenate([np.ptp(p.corners[..., 0], axis=1) / p.em for p in pages])
    lengths = np.array(list(map(len, words)))
    letters, columns = np.unique(list("".join(words)), return_inverse=True)
    counts = coo_array((np.ones(len(columns)), (np.arange(len(words)).repeat(lengths), columns)))
    beyond = lsqr(counts.tocsr(), widths * lengths.sum() / widths.sum() - lengths, damp=1)[0]
    return dict(zip(letters.tolist(), np.maximum(0.1, 1 + beyond).tolist(), strict=True))


def letter_places(text: str, page: Shown, widths: Mapping[str, float]) -> Points:
    """(characters, 2): x and y of each one's middle, from 0 to 1, and NaN between words. A word's
    box is divided by its letters' `widths`."""
    places, start = np.full((len(text), 2), np.nan, np.float32), 0
    corners = page.corners / page.pixels.shape[1::-1]
    middles = (corners[:, :2] + corners[:, :1:-1]) / 2
    for word, (left, right) in zip(page.words, middles, strict=True):
        start = text.index(word, start)
        own = np.array([[widths.get(letter, 1)] for letter in word])
        along = (own.cumsum(0) - own / 2) / own.sum()
        backwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in word)
        places[start : start + len(word)] = left + (right - left) * (
            1 - along if backwards else along
        )
        start += len(word)
    return places
