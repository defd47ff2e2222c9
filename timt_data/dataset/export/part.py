"""One shard of an export, and what the formats take from its rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from timt_data.dataset.manifest import Shard
from timt_data.dataset.read import read_shard
from timt_data.dataset.schema import is_image_column
from timt_data.dataset.workspace import is_sound
from timt_data.errors import TimtError
from timt_data.files import is_png

Row = dict[str, Any]

_LABELS = ("source_text", "target_text", "source_lang", "target_lang")


class Part(NamedTuple):
    dataset: Path
    shard: Shard
    number: int
    """Among its split's parts, from 0."""
    first_row: int
    """Rows are numbered through a split, from 1, since two datasets can share an id."""

    def rows(self, whole: bool) -> Iterator[tuple[int, Row, dict[str, bytes]]]:
        """Each row's number, its other columns, and its images: `source`, `target` and extras.

        Unless `whole`, the other columns are the labels alone, which is several times faster.
        """
        if not is_sound(self.dataset, self.shard):
            raise TimtError(
                f"{self.dataset / self.shard.path} is damaged or missing. "
                "Run the command that rendered it again, which rebuilds that shard."
            )
        columns = None if whole else ["id", "source_image", "target_image", *_LABELS]
        for number, row in enumerate(read_shard(self.dataset, self.shard, columns), self.first_row):
            names = list(filter(is_image_column, row))
            yield number, row, {n.removesuffix("_image"): row.pop(n)["bytes"] for n in names}


def extension(image: bytes) -> str:
    return "png" if is_png(image) else "jpg"


def json_line(record: Row) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
