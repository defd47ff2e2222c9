"""What a run's `config.json` says."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from timt_baselines.config import Config, Generator, Size, Tokeniser
from timt_data.config import Section
from timt_data.corpus.rules import TextRules

FORMAT_VERSION = 1
POSITIONS = 1024
"""Of a BART decoder that starts from scratch."""

_Patches = Annotated[int, Field(ge=1, le=256)]


class Origin(Section):
    """What a run was asked for."""

    model: str
    preset: str
    seed: int
    task: str | None
    data: str
    """In words, for a submission's card."""
    constrained: bool
    digest: str
    """Of all the text and pictures that it learns from."""
    command: str

    def helped_by(self, *weights: str) -> Self:
        """With the pretrained weights that are named."""
        names = [f"weights of {name}" for name in dict.fromkeys(weights) if name]
        changes = {"data": "; ".join([self.data, *names]), "constrained": False}
        return self.model_copy(update=changes) if names else self


class Outcome(Section):
    steps: int
    minutes: float
    hardware: str
    samples_per_second: float
    waiting: float
    """The share of the steps' time that went to waiting for batches."""
    metric: str
    score: float
    """On validation. Text is written with a beam of 1."""
    weights: str
    """Which checkpoint was best."""


class Pretrained(Section):
    """Enough of a pretrained part to build it again without the network."""

    config: dict[str, Any]
    """As `transformers` writes it."""
    mean: tuple[float, ...] = (0.5,)
    deviation: tuple[float, ...] = (0.5,)
    """Of the pixels that an encoder expects."""


class PageFacts(Section):
    """What a model of pages has from its data, and from the weights that it started with."""

    height: Size
    width: Size
    """Of a page as the network takes it."""
    mirrored: bool
    """Whether pages are turned over, so that their text runs from left to right."""
    recipe: dict[str, Any]
    eye: Pretrained | None = None
    decoder: Pretrained | None = None

    @property
    def em(self) -> float:
        """The mean size of its text, in the network's pixels."""
        return float(
            sum(self.recipe["font"]["size"]) / 2 * self.width / self.recipe["page"]["width"]
        )

    @property
    def most_tokens(self) -> int:
        """That the decoder has positions for, after BOS."""
        own = self.decoder.config["max_position_embeddings"] if self.decoder else POSITIONS
        return int(own) - 1


class Described(Section):
    format: str
    format_version: int = FORMAT_VERSION
    origin: Origin
    pair: str
    config: Config | Tokeniser | Generator
    outcome: Outcome | None = None


class Description(Described):
    """Of a model that writes text."""

    format: Literal["timt-model"] = "timt-model"
    config: Config
    rules: TextRules
    """How the text that it learnt from was normalised."""
    slots: Annotated[int, Field(ge=1, le=1024)]
    longest: Annotated[int, Field(ge=1, le=8192)]
    """The most tokens that it writes."""
    page: PageFacts | None = None


class TokeniserDescription(Described):
    format: Literal["timt-tokeniser"] = "timt-tokeniser"
    config: Tokeniser
    page: tuple[Size, Size]
    grid: tuple[_Patches, _Patches]
    """The height and the width of its data's pages in pixels, and then in patches."""
    color: bool


class GeneratorDescription(Described):
    format: Literal["timt-generator"] = "timt-generator"
    config: Generator
    grid: tuple[_Patches, _Patches]
    codes: Annotated[int, Field(ge=2, le=65_536)]
    trim: bool
    tokeniser: str
    """The SHA-256 of the weights whose codes it writes."""
