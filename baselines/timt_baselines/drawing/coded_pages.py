"""The target pages as the generator learns them: tokenised once, and kept in the cache folder."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from timt_baselines.checkpoint import save_tensors
from timt_baselines.data.stored import Shown
from timt_baselines.drawing.painter import FIRST_CODE
from timt_baselines.drawing.pointers import shown_characters, units_of
from timt_baselines.drawing.tokeniser import PageTokeniser
from timt_baselines.model import BATCH
from timt_baselines.vocabulary import EOS, Vocabulary, padded
from timt_data.batches import batches
from timt_data.files import cache_folder


class CodeBatch(NamedTuple):
    units: Tensor
    tokens: Tensor
    """(batch, patches + 1), closed by EOS."""
    pointers: Tensor
    """For each of those, the unit that it shows: the first to begin with, and EOS for EOS."""


class CodedPages(NamedTuple):
    """All pages, end to end. A trimmed page ends with its last row that has ink."""

    codes: Tensor
    characters: Tensor
    """The one that each patch shows."""
    starts: Tensor

    @classmethod
    def of(
        cls,
        pages: Iterable[tuple[str, Shown]],
        tokeniser: PageTokeniser,
        widths: Mapping[str, float],
    ) -> Self:
        codes, characters, lengths, described = [], [], [0], tokeniser.description
        for batch in batches(pages, BATCH):
            grids = tokeniser.encode([page.pixels for _, page in batch]).cpu()
            shown = np.stack([shown_characters(*each, described.grid, widths) for each in batch])
            inked = (grids > 0).any(2) | (not described.config.trim)
            kept = inked.flip(1).cummax(1).values.flip(1)
            codes.append(grids[kept].flatten().int())
            characters.append(torch.from_numpy(shown)[kept].flatten().short())
            lengths += (kept.sum(1) * grids.shape[2]).tolist()
        return cls(torch.cat(codes), torch.cat(characters), torch.tensor(lengths).cumsum(0))

    @classmethod
    def cached(
        cls,
        key: str,
        pages: Iterable[tuple[str, Shown]],
        tokeniser: PageTokeniser,
        widths: Mapping[str, float],
    ) -> Self:
        path = cache_folder() / "codes" / f"{key}.safetensors"
        with suppress(OSError, SafetensorError):
            return cls(**load_file(path))
        coded = cls.of(pages, tokeniser, widths)
        with suppress(OSError, SafetensorError):
            path.parent.mkdir(parents=True, exist_ok=True)
            save_tensors(coded._asdict(), path)
        return coded

    def batch(
        self, pages: Sequence[int], texts: Sequence[str], vocabulary: Vocabulary
    ) -> CodeBatch:
        units, tokens, pointers = [], [], []
        for page, text in zip(pages, texts, strict=True):
            own, positions = units_of(vocabulary, text)
            span = slice(*self.starts[page : page + 2].tolist())
            shown = [positions[character] for character in self.characters[span].tolist()]
            units.append(own)
            tokens.append([*(self.codes[span] + FIRST_CODE).tolist(), EOS])
            pointers.append([0, *[*shown, len(own) - 1][1:]])
        return CodeBatch(padded(units), padded(tokens), padded(pointers))
