"""A model's files. All are JSON or safetensors, so loading one runs nothing."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from timt_baselines.description import Description
from timt_baselines.devices import best_device
from timt_baselines.hub import briefly, located
from timt_baselines.model import LineModel, Model
from timt_baselines.presets import STAGES
from timt_baselines.trainee import D, Trainee
from timt_baselines.vocabulary import Vocabulary
from timt_data.errors import TimtError
from timt_data.files import StrPath, atomic, write_text
from timt_data.versioned import read_versioned

DESCRIPTION, WEIGHTS, AVERAGED = "config.json", "model.safetensors", "averaged.safetensors"
VOCABULARY, ALPHABET = "vocabulary.json", "alphabet.json"
_FILES = [
    folder + name
    for folder in ("", *(f"{stage}/" for stage in STAGES[1:]))
    for name in (DESCRIPTION, VOCABULARY, ALPHABET, WEIGHTS)
]

T = TypeVar("T", bound=Trainee[Any])


def save_description(model: Trainee[Any], folder: Path) -> None:
    for name, vocabulary in zip((VOCABULARY, ALPHABET), model.vocabularies, strict=False):
        write_text(folder / name, vocabulary.definition)
    write_text(folder / DESCRIPTION, model.description.model_dump_json(indent=2))


def save_tensors(
    tensors: Mapping[str, torch.Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    with atomic(path) as scratch:
        save_file({name: each.contiguous() for name, each in tensors.items()}, scratch, metadata)


def read_description(folder: Path, kind: type[D]) -> D:
    run = "a run of `timt-baseline train`"
    return read_versioned(folder / DESCRIPTION, kind, run, f"from {run}")


def read_vocabulary(path: Path) -> Vocabulary:
    try:
        return Vocabulary(path.read_text(encoding="utf-8"))
    except Exception as error:  # `tokenizers` raises nothing narrower
        raise _damaged(path, error) from None


def model_class(description: Description) -> type[Model]:
    if not description.page:
        return LineModel
    from timt_baselines.pages.model import PageModel  # `transformers` takes seconds to import

    return PageModel


def untrained_model(folder: Path) -> Model:
    """The model that a folder describes, without its weights."""
    description = read_description(folder, Description)
    vocabularies = [read_vocabulary(folder / name) for name in (VOCABULARY, ALPHABET)]
    try:
        return model_class(description)(description, *vocabularies)
    except (ValueError, TypeError) as error:
        raise _damaged(folder / DESCRIPTION, error) from None


def load_model(run: StrPath) -> Model:
    """A run's best weights, those of one file in it, or `hf:OWNER/NAME[@REVISION]`."""
    return with_weights(untrained_model, located_run(run))


def with_weights(untrained: Callable[[Path], T], path: Path) -> T:
    folder, weights = (path.parent, path) if path.is_file() else (path, path / WEIGHTS)
    model = untrained(folder)
    if not weights.exists():
        raise TimtError(f"{folder} has no weights yet. Run its `train` command again to go on.")
    try:
        model.network.load_state_dict(load_file(weights))
    except (SafetensorError, RuntimeError) as error:
        raise _damaged(weights, error) from None
    model.network.to(best_device()).eval()
    return model


def located_run(run: StrPath) -> Path:
    return located(run, _FILES, "run. Give a folder that `train` wrote")


def _damaged(path: Path, error: Exception) -> TimtError:
    return TimtError(f"{path} is damaged, or belongs to another run ({briefly(error)}).")
