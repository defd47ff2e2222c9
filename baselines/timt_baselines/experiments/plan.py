"""Experiment files, and the runs that they call for."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from timt_baselines.config import Count
from timt_baselines.presets import STAGES, load_config
from timt_data.config import Real, Section, read_toml, repeated, validated
from timt_data.errors import TimtError, suggest
from timt_data.files import StrPath
from timt_data.labels import text_hash

_BUILT_IN = Path(__file__).parent / "files"


class Entrant(Section):
    name: Annotated[str, Field(min_length=1, max_length=80)]
    model: Annotated[tuple[str, ...], repeated(1), Field(min_length=1, max_length=2)]
    """One, or a recogniser and a translator, which have half of the time each."""
    set: dict[str, Any] = Field(default_factory=dict)
    """For its first model."""
    early_stopping: bool = False


class Experiment(Section):
    title: str
    task: str | None = None
    dataset: str | None = None
    preset: str
    minutes: Annotated[Real, Field(gt=0)] | None = None
    """For each system. Without it, each model has its preset's budget."""
    seeds: Annotated[tuple[Count, ...], Field(min_length=1)] = (0,)
    set: dict[str, Any] = Field(default_factory=dict)
    """For every model."""
    sweep: str | None = None
    """A setting to plot BLEU against."""
    systems: Annotated[tuple[Entrant, ...], Field(min_length=1)]


class Run(NamedTuple):
    """The arguments of `train`, and a folder name that only equal runs share."""

    name: str
    model: str
    arguments: dict[str, Any]


class Row(NamedTuple):
    name: str
    entrant: Entrant
    runs: list[Run]


def experiment_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_experiment(name: StrPath, changes: Mapping[str, object] | None = None) -> Experiment:
    """A built-in one or a TOML file. A task or a dataset among `changes` replaces both."""
    known = experiment_names()
    path = _BUILT_IN / f"{name}.toml" if name in known else Path(name).expanduser()
    if not path.is_file():
        raise TimtError(f"{name} is neither an experiment nor a file. {suggest(str(name), known)}")
    table = read_toml(path)
    if isinstance(table.get("dataset"), str):
        table["dataset"] = str(path.parent / Path(table["dataset"]).expanduser())
    if changes and changes.keys() & {"task", "dataset"}:
        table |= {"task": None, "dataset": None}
    experiment = validated(Experiment, {"title": path.stem} | table, changes, f"Experiment {name}")
    if bool(experiment.task) == bool(experiment.dataset):
        raise TimtError(f"Experiment {name}: give a task or a dataset, one of them.")
    names = [entrant.name for entrant in experiment.systems]
    if len(set(names)) < len(names) or len(set(experiment.seeds)) < len(experiment.seeds):
        raise TimtError(f"Experiment {name}: a system's name, or a seed, stands twice.")
    if experiment.sweep and not all(
        isinstance(dict(_dotted(each.set)).get(experiment.sweep), int | float)
        for each in experiment.systems
    ):
        raise TimtError(f"Experiment {name}: each system must set {experiment.sweep} to a number.")
    return experiment


def rows_of(experiment: Experiment) -> list[Row]:
    """Every configuration is checked here, before anything is trained."""
    several = len(experiment.seeds) > 1
    return [
        Row(
            entrant.name + f", seed {seed}" * several,
            entrant,
            list(_runs(experiment, entrant, seed)),
        )
        for entrant in experiment.systems
        for seed in experiment.seeds
    ]


def _runs(experiment: Experiment, entrant: Entrant, seed: int) -> Iterator[Run]:
    minutes = experiment.minutes and experiment.minutes / len(entrant.model)
    for model, own in zip(entrant.model, (entrant.set, {}), strict=False):
        overrides = dict([*_dotted(experiment.set), *_dotted(own)])
        config = load_config(model, experiment.preset, overrides, minutes)
        data = experiment.task or str(Path(experiment.dataset or "").resolve())
        digest = text_hash(data, config.model_dump_json(exclude_defaults=True), str(seed))
        arguments = experiment.model_dump(include={"task", "dataset", "preset"})
        arguments |= {"minutes": minutes, "seed": seed, "overrides": overrides}
        arguments |= {"stage": STAGES[0]} if config.generator else {}  # only text is compared
        yield Run(f"{model}-{digest >> 32:08x}", model, arguments)


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML makes nested tables of keys that have dots and no quotes."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
