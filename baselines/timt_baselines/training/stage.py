"""A stage of a run: one network, and all that the trainer needs for it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from torch import nn

from timt_baselines.config import Config, Generator, Tokeniser
from timt_baselines.data.material import Material
from timt_baselines.data.steps import Steps
from timt_baselines.description import Described, Origin
from timt_baselines.trainee import Trainee
from timt_bench.metrics.registry import METRICS, Metric
from timt_data.progress import Progress

MEASURES = METRICS | {
    "error": Metric("squared error", "image", 5, lower_is_better=True),
    "use": Metric("codebook use", "image", 3),
    "surprise": Metric("nats a code", "image", 3, lower_is_better=True),
}
"""What validation may report."""

T = TypeVar("T", bound=Trainee[Any])


class Job(NamedTuple):
    """What a run's stages share."""

    folder: Path
    config: Config
    material: Material
    corpus: list[str]
    """Of more parallel text."""
    origin: Origin
    part: tuple[int, int]
    """This process's rank, and the number of processes."""
    progress: Progress


class Lesson(NamedTuple):
    objective: nn.Module
    """From a batch, and whether `train.apart` still lasts, to what `losses.weighted` gives."""
    batches: Steps[Any]
    validate: Callable[[], dict[str, float]]
    metric: str
    """The one that chooses the best checkpoint."""


class Stage(ABC, Generic[T]):
    described: ClassVar[type[Described]]
    folder: ClassVar[str]
    """Within the run's."""
    config: Config | Tokeniser | Generator
    origin: Origin

    @abstractmethod
    def __init__(self, job: Job) -> None: ...

    @abstractmethod
    def new(self) -> T: ...

    @abstractmethod
    def untrained(self, folder: Path) -> T: ...

    @abstractmethod
    def lesson(self, model: T) -> Lesson: ...
