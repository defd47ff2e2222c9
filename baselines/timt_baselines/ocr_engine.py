"""RapidOCR or Tesseract as the first part of a system. Neither needs training."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.languages import LanguagePair, language_name
from timt_data.ocr.reader import Reader
from timt_data.ocr.readers import MOST_READERS, rapid_reader, rapid_reads, tesseract_reader
from timt_data.workers import Item, Result, Workers

Context = TypeVar("Context")

ENGINES = "rapidocr", "tesseract"
_BATCH = 16
_PATIENCE = 2
"""Seconds of reading before other processes are started, each of which loads the engine."""


@dataclass(frozen=True)
class OcrEngine:
    name: str
    lang: str
    pages: bool = False
    """Whether each picture is a page, or one line."""

    def __post_init__(self) -> None:
        if self.name == "rapidocr" and not rapid_reads(self.lang):
            raise TimtError(f"RapidOCR does not read {language_name(self.lang)}. Use tesseract.")
        self.reader  # noqa: B018 - one that is not installed is refused now

    @property
    def reader(self) -> Reader:
        return rapid_reader() if self.name == "rapidocr" else tesseract_reader(self.lang)

    @property
    def pair(self) -> LanguagePair:
        return LanguagePair(self.lang, None)

    def read(self, images: Iterable[Pixels]) -> Iterator[dict[str, str]]:
        for texts in on_every_core(_read, self, batches(images, _BATCH)):
            yield from ({"transcript": text} for text in texts)


def on_every_core(
    function: Callable[[Context, Item], Result], context: Context, items: Iterable[Item]
) -> Iterator[Result]:
    """For work that loads an engine in each process."""
    with Workers(context, most=MOST_READERS) as pool:
        yield from pool.map(function, items, _PATIENCE)


def _read(engine: OcrEngine, images: list[Pixels]) -> list[str]:
    return engine.reader.read_many(images, engine.pages)
