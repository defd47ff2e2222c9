"""A trained generator, and drawing pages with it and its tokeniser."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from timt_baselines import checkpoint
from timt_baselines.description import GeneratorDescription
from timt_baselines.drawing import tokeniser
from timt_baselines.drawing.painter import Painter
from timt_baselines.drawing.pointers import units_of
from timt_baselines.drawing.tokeniser import PageTokeniser
from timt_baselines.model import BATCH
from timt_baselines.trainee import Trainee
from timt_baselines.vocabulary import Vocabulary, padded
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.files import sha256_of

FOLDER = "generator"


class PageGenerator(Trainee[GeneratorDescription]):
    network: Painter

    def __init__(self, description: GeneratorDescription, vocabulary: Vocabulary) -> None:
        self.description, self.vocabulary = description, vocabulary
        self.network = Painter(description, len(vocabulary))

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.vocabulary]

    def generate(self, texts: Sequence[str], cached: bool = True) -> Tensor:
        """(texts, rows, columns), in one batch."""
        units = padded([units_of(self.vocabulary, text)[0] for text in texts])
        return self.network.eval().generate(units.to(self.device), cached)


class Generating(NamedTuple):
    """Draws pages as UMTIT does."""

    tokeniser: PageTokeniser
    generator: PageGenerator

    def draw(self, texts: Sequence[str]) -> list[Pixels]:
        """Blank text gives a blank page."""
        pages: dict[int, Pixels] = {}
        for rows in batches(sorted(range(len(texts)), key=lambda row: len(texts[row])), BATCH):
            codes = self.generator.generate([texts[row] for row in rows])
            pages.update(zip(rows, self.tokeniser.decode(codes), strict=True))
        return [pages[row] if text else pages[row] | 255 for row, text in enumerate(texts)]


def untrained_generator(folder: Path) -> PageGenerator:
    description = checkpoint.read_description(folder, GeneratorDescription)
    return PageGenerator(description, checkpoint.read_vocabulary(folder / checkpoint.VOCABULARY))


def tokeniser_hash(run: Path) -> str:
    return sha256_of(run / tokeniser.FOLDER / checkpoint.WEIGHTS)


def load_generating(run: Path) -> Generating | None:
    """None if the run's generator has no weights."""
    if not (run / FOLDER / checkpoint.WEIGHTS).exists():
        return None
    loaded = Generating(
        tokeniser.load_tokeniser(run), checkpoint.with_weights(untrained_generator, run / FOLDER)
    )
    if loaded.generator.description.tokeniser != tokeniser_hash(run):
        raise TimtError(
            f"{run / FOLDER} learnt the codes of another tokeniser. Put that one back, or delete "
            "this folder and train the stage again."
        )
    return loaded
