"""Reading a dataset's rows with PyArrow alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from timt_data.dataset.manifest import Shard, read_manifest
from timt_data.errors import TimtError
from timt_data.files import StrPath


def read_rows(
    folder: StrPath, split: str | None = None, columns: Sequence[str] | None = None
) -> Iterator[dict[str, Any]]:
    """The rows of one split or of all, in order. An image is `{"bytes": ..., "path": None}`."""
    root = Path(folder).expanduser()
    for shard in read_manifest(root).shards:
        if split in (None, shard.split):
            yield from read_shard(root, shard, columns)


def sample_rows(
    folder: StrPath,
    count: int,
    seed: int = 0,
    split: str | None = None,
    columns: Sequence[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """At most `count` rows, each as likely as any other, in order. Only their groups are read."""
    root = Path(folder).expanduser()
    shards = [shard for shard in read_manifest(root).shards if split in (None, shard.split)]
    if not shards:
        raise TimtError(f"{root} has no {split} split.")
    total, start = sum(shard.rows for shard in shards), 0
    wanted = sorted(Random(seed).sample(range(total), min(count, total)))
    for shard in shards:
        with _opened(root, shard) as file:
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if rows := wanted[bisect_left(wanted, start) : bisect_left(wanted, end)]:
                    table = file.read_row_group(group, columns, use_threads=False)
                    yield from (table.slice(row - start, 1).to_pylist()[0] for row in rows)
                start = end


class RowGroups:
    """One split's rows by number, for readers that stay within `kept` row groups for a while."""

    def __init__(self, folder: Path, split: str, columns: Sequence[str], kept: int) -> None:
        self._root, self._columns, self._kept = folder, columns, kept
        self._groups: list[tuple[Shard, int]] = []
        self._tables: dict[int, pa.Table] = {}
        self.starts = [0]
        """The first row of each group, and then the number of rows."""
        for shard in (shard for shard in read_manifest(folder).shards if shard.split == split):
            with _opened(folder, shard) as file:
                for group in range(file.num_row_groups):
                    self._groups.append((shard, group))
                    self.starts.append(self.starts[-1] + file.metadata.row_group(group).num_rows)

    def row(self, number: int) -> dict[str, Any]:
        index = bisect_right(self.starts, number) - 1
        if (table := self._tables.pop(index, None)) is None:
            shard, group = self._groups[index]
            with _opened(self._root, shard) as file:
                table = file.read_row_group(group, self._columns, use_threads=False)
        self._tables[index] = table
        if len(self._tables) > self._kept:
            del self._tables[next(iter(self._tables))]
        return dict(table.slice(number - self.starts[index], 1).to_pylist()[0])


def read_shard(
    root: Path, shard: Shard, columns: Sequence[str] | None = None
) -> Iterator[dict[str, Any]]:
    with _opened(root, shard) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, columns, use_threads=False).to_pylist()


@contextmanager
def _opened(root: Path, shard: Shard) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(root / shard.path) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise TimtError(
            f"{root / shard.path} cannot be read ({error}). `timt-render verify` says more."
        ) from error
