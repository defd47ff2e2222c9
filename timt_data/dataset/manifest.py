"""`manifest.json`: what a dataset was made from, and what it holds."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from timt_data.versioned import read_versioned

FORMAT_VERSION = 1
MANIFEST, CARD, REJECTED, DATA = "manifest.json", "README.md", "rejected.jsonl", "data"

SHARD_NAME = r"(train|validation|test)-\d{5,}-[0-9a-f]{16}\.parquet"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Settings(Record):
    """Equal settings and equal inputs give equal bytes."""

    pair: str
    recipe: dict[str, Any]
    seed: int
    views: int
    limit: int | None
    holdout: dict[str, int]
    versions: dict[str, str]
    fonts: dict[str, str]
    """The SHA-256 of each file that could be drawn with, by its name."""
    backgrounds: dict[str, str]


class Input(Record):
    pairs: int
    sha256: str
    """Of the cleaned text, so that compression, encoding and line endings do not change it."""


class Source(Record):
    name: str
    credit: str
    terms: str
    inputs: dict[str, Input]


class Counts(Record):
    """Of pairs: read = kept + rejected + not sampled. Held-out pairs count as read there."""

    read: int
    kept: int
    rejected: int
    not_sampled: int
    overlap: int
    """Kept pairs of validation or test that share a sentence, of either side, with train."""
    rows: int


class Shard(Record):
    # The pattern also keeps a manifest from naming, for deletion, a file that is no shard.
    path: Annotated[str, Field(pattern=f"^{DATA}/{SHARD_NAME}$")]
    rows: int
    bytes: int
    sha256: str

    @property
    def name(self) -> str:
        """`train-00000`"""
        return self.path.removeprefix(f"{DATA}/").rpartition("-")[0]

    @property
    def split(self) -> str:
        return self.name.partition("-")[0]


class Planned(Record):
    """The part of a manifest that is known before anything is drawn."""

    format: Literal["timt"] = "timt"
    format_version: int = FORMAT_VERSION
    settings: Settings
    corpus: Source
    counts: dict[str, Counts]
    rejections: dict[str, int]
    """Pairs by the kind of reason."""


class Manifest(Planned):
    shards: list[Shard]
    card_sha256: str


def read_manifest(folder: Path) -> Manifest:
    return read_versioned(folder / MANIFEST, Manifest, "a finished timt dataset", "a timt manifest")
