"""Grouping the strips of a page by the BPE pieces that its letters spell."""

from typing import NamedTuple

import torch
from torch import Tensor

from timt_baselines.networks.sequences import Memory
from timt_baselines.vocabulary import BLANK, UNK, Vocabulary


class Grouping(NamedTuple):
    vocabulary: Vocabulary
    alphabet: Vocabulary

    def __call__(self, letters: Memory) -> tuple[Tensor, Tensor]:
        """From CTC logits: the pieces of the best path, closed by EOS, and each one's share of
        each strip, (pages, pieces, strips)."""
        assert letters.real is not None
        paths = (letters.states.max(2).indices * letters.real).cpu()
        starts = (paths > UNK) & (paths.diff(prepend=torch.full((len(paths), 1), BLANK)) != 0)
        spelt, texts = self.alphabet.pieces(), []
        for path, own in zip(paths, starts, strict=True):
            texts.append("".join(spelt[letter - UNK] for letter in path[own].tolist()))
        pieces = self.vocabulary.sentences(texts)
        shares = torch.zeros(*pieces.shape, paths.shape[1])
        for page, text in enumerate(texts):
            shares[page, self.vocabulary.units(text), starts[page].nonzero()[:, 0]] = 1
        shares /= shares.sum(2, keepdim=True).clamp(min=1)
        return pieces.to(letters.states.device), shares.to(letters.states.device)
