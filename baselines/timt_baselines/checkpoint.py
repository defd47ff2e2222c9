"""A model's files. All are JSON or safetensors, so loading one runs nothing."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from timt_baselines.devices import best_device
from timt_baselines.model import Description, Model
from timt_baselines.vocabulary import Vocabulary
from timt_data.errors import TimtError
from timt_data.files import StrPath, atomic, write_text
from timt_data.versioned import read_versioned

DESCRIPTION, WEIGHTS, AVERAGED = "config.json", "model.safetensors", "averaged.safetensors"
VOCABULARY, ALPHABET = "vocabulary.json", "alphabet.json"
HUB = "hf:"


def save_description(model: Model, folder: Path) -> None:
    write_text(folder / VOCABULARY, model.vocabulary.definition)
    write_text(folder / ALPHABET, model.alphabet.definition)
    write_text(folder / DESCRIPTION, model.description.model_dump_json(indent=2))


def save_tensors(
    tensors: Mapping[str, torch.Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    with atomic(path) as scratch:
        save_file({name: each.contiguous() for name, each in tensors.items()}, scratch, metadata)


def read_description(folder: Path) -> Description:
    run = "a run of `timt-baseline train`"
    return read_versioned(folder / DESCRIPTION, Description, run, f"from {run}")


def untrained_model(folder: Path) -> Model:
    """The model that a folder describes, without its weights."""
    description, vocabularies = read_description(folder), []
    for path in (folder / VOCABULARY, folder / ALPHABET):
        try:
            vocabularies.append(Vocabulary(path.read_text(encoding="utf-8")))
        except Exception as error:  # `tokenizers` raises nothing narrower
            raise _damaged(path, error) from None
    return Model(description, *vocabularies)


def load_model(run: StrPath) -> Model:
    """A run's best weights, those of one file in it, or `hf:OWNER/NAME[@REVISION]`."""
    path = located(run)
    folder, weights = (path.parent, path) if path.is_file() else (path, path / WEIGHTS)
    model = untrained_model(folder)
    if not weights.exists():
        raise TimtError(f"{folder} has no weights yet. Run its `train` command again to go on.")
    try:
        model.network.load_state_dict(load_file(weights))
    except (SafetensorError, RuntimeError) as error:
        raise _damaged(weights, error) from None
    model.network.to(best_device()).eval()
    return model


def located(run: StrPath) -> Path:
    """Its folder or file on this machine. From the Hub, only our own files are fetched."""
    path = _downloaded(str(run)) if str(run).startswith(HUB) else Path(run).expanduser()
    if not path.exists():
        raise TimtError(
            f"{run}: no such run. Give a folder that `train` wrote, or {HUB}OWNER/NAME."
        )
    return path


def on_hub(name: str) -> tuple[str, str | None]:
    """The repository and the revision of `hf:OWNER/NAME[@REVISION]`."""
    repo, _, revision = name.removeprefix(HUB).partition("@")
    return repo, revision or None


def _downloaded(name: str) -> Path:
    import httpx
    from huggingface_hub import snapshot_download

    repo, revision = on_hub(name)
    files = [DESCRIPTION, VOCABULARY, ALPHABET, WEIGHTS]
    try:
        return Path(snapshot_download(repo, revision=revision, allow_patterns=files))
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise TimtError(f"{name} cannot be fetched from the Hub: {_first_line(error)}") from None


def _damaged(path: Path, error: Exception) -> TimtError:
    return TimtError(f"{path} is damaged, or belongs to another run ({_first_line(error)}).")


def _first_line(error: Exception) -> str:
    return re.sub(r"\s+", " ", str(error))[:200]
