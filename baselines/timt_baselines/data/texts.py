"""Sentence pairs in memory."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import pyarrow as pa
from xxhash import xxh3_128

from timt_data.batches import batches


class Texts:
    """Pairs in Arrow's buffers, which forked loaders share where they would copy strings."""

    def __init__(self, pairs: Iterable[Sequence[str]]) -> None:
        chunks = [[(*pair, "")[:2] for pair in chunk] for chunk in batches(pairs, 100_000)]
        self.sources, self.targets = (
            pa.chunked_array(
                [[pair[side] for pair in chunk] for chunk in chunks], pa.large_string()
            )
            for side in (0, 1)
        )

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for sources, targets in zip(self.sources.chunks, self.targets.chunks, strict=True):
            yield from zip(sources.to_pylist(), targets.to_pylist(), strict=True)

    def take(self, rows: Iterable[int]) -> tuple[list[str], list[str]]:
        pairs = [(self.sources[row].as_py(), self.targets[row].as_py()) for row in rows]
        return [source for source, _ in pairs], [target for _, target in pairs]

    @cached_property
    def digest(self) -> str:
        state = xxh3_128()
        for pair in self:
            state.update("\t".join((*pair, "\n")).encode())
        return state.hexdigest()
