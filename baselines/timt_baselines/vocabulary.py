"""Text to token ids and back, with nothing lost but characters that training never saw."""

import os
from collections.abc import Iterable, Sequence
from typing import Self

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor

PAD, BOS, EOS, UNK = range(4)
BLANK = PAD

# Left unset, it makes each forked loader print a warning. Loaders encode on one thread.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "true")


class Vocabulary:
    """BPE pieces, or characters. The ids of BOS, EOS and PAD are outside the tokeniser, so that
    no text can spell them."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        """The JSON of a `tokenizers.Tokenizer`."""
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.encode_special_tokens = True  # those of a pretrained one stay text

    @classmethod
    def learn(cls, texts: Sequence[str], pieces: int) -> Self:
        """Every character gets an id, so `pieces` of 0 gives characters alone. A large alphabet,
        like that of Chinese, still leaves room for half as many merges as `pieces`."""
        alphabet = set[str]().union(*texts)
        size = max(pieces - UNK, len(alphabet) + pieces // 2)
        unknown = "\0"  # labels hold no control characters
        tokenizer = Tokenizer(models.BPE(unk_token=unknown))
        chunk = Regex(r" ?[\p{L}\p{M}]+| ?\p{N}| ?[^ ]")
        tokenizer.pre_tokenizer = pre_tokenizers.Split(chunk, "isolated")
        tokenizer.decoder = decoders.Fuse()
        trainer = trainers.BpeTrainer(
            vocab_size=size, special_tokens=[unknown], show_progress=False
        )
        tokenizer.train_from_iterator((f" {text}" for text in texts), trainer)
        return cls(tokenizer.to_str())

    def __len__(self) -> int:
        return UNK + int(self._tokenizer.get_vocab_size())

    def pieces(self) -> list[str]:
        """In the order of their ids, from UNK on."""
        return [self._tokenizer.id_to_token(each) or "" for each in range(len(self) - UNK)]

    def encode(self, text: str) -> list[int]:
        # The space makes a first word the same pieces as a later one.
        return [UNK + each for each in self._tokenizer.encode(f" {text}").ids]

    def lengths(self, texts: Iterable[str]) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast([f" {text}" for text in texts])))

    def letters(self, text: str) -> list[int]:
        """Of a vocabulary of characters: one id for each."""
        return self.encode(text)[1:]

    def units(self, text: str) -> list[int]:
        """For each character, the position of its piece among those of `encode`."""
        positions = [0] * (len(text) + 1)
        for index, (start, end) in enumerate(self._tokenizer.encode(f" {text}").offsets):
            positions[start:end] = [index] * (end - start)
        return positions[1:]

    def decode(self, ids: Iterable[int]) -> str:
        text = self._tokenizer.decode([each - UNK for each in ids if each > UNK])
        return " ".join(text.split())

    def sentences(self, texts: Iterable[str]) -> Tensor:
        """(texts, longest + 1): each closed by EOS, then padded."""
        return padded([[*self.encode(text), EOS] for text in texts])


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    longest = max(1, *map(len, rows))
    return torch.tensor([[*row, *[PAD] * (longest - len(row))] for row in rows], dtype=torch.long)
