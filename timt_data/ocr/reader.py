"""What every reader offers: the text that it finds, in reading order, and its alphabet."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from typing import ClassVar, NamedTuple

from timt_data.arrays import Pixels, Points
from timt_data.labels import is_blank


class Found(NamedTuple):
    quad: Points
    """(4, 2): x and y of the corners, clockwise from the top left."""
    text: str


class Reader(ABC):
    """Images are uint8, in RGB or grey."""

    engine: str
    """With its version."""
    name: str
    """The engine and its model."""
    detects: ClassVar[bool]
    """Whether it finds text at an angle and among clutter by itself."""

    @property
    @abstractmethod
    def alphabet(self) -> Set[str]: ...

    @abstractmethod
    def find(self, image: Pixels) -> list[Found]:
        """The pieces of text on a page of roughly level lines, in reading order."""

    @abstractmethod
    def read_line(self, image: Pixels) -> str:
        """The text of a picture of one line."""

    def lines(self, image: Pixels) -> list[str]:
        """The text of each line of a page."""
        return [found.text for found in self.find(image)]

    def read_page(self, image: Pixels) -> str:
        return " ".join(self.lines(image))

    def read_many(self, images: Sequence[Pixels], pages: bool) -> list[str]:
        """What `read_page` or `read_line` gives for each, which some engines find faster."""
        return list(map(self.read_page if pages else self.read_line, images))

    def unknown(self, text: str) -> list[str]:
        """The characters that it could not give, however clear they were."""
        return sorted(char for char in set(text) if not self._knows(char))

    def _knows(self, char: str) -> bool:
        spellings = [char, unicodedata.normalize("NFKC", char)]
        return is_blank(char) or any(self.alphabet >= set(each) - {" "} for each in spellings)
