"""Starting a run in a folder, or finding it there again."""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from timt_baselines import checkpoint
from timt_baselines.description import Described, Origin
from timt_baselines.training.stage import Stage, T
from timt_baselines.training.trainer import LOGS
from timt_data.config import differences
from timt_data.errors import TimtError
from timt_data.files import new_folder


def model_in(run: Path, stage: Stage[T]) -> T:
    """The run's model with its first weights. A run that never saved any may be replaced."""
    folder = run / stage.folder
    if not (folder / checkpoint.DESCRIPTION).exists():
        with new_folder(folder) as scratch:
            checkpoint.save_description(stage.new(), scratch)
    found = checkpoint.read_description(folder, stage.described)
    if changes := _changes(found, stage.config.model_dump(), stage.origin):
        if found.outcome or any(folder.glob("*.safetensors")):
            again = f"{found.origin.command} --out {shlex.quote(str(run))}"
            raise TimtError(
                f"{folder} holds a run with other settings ({'; '.join(changes[:5])}). Give --out "
                f"a new folder, or resume it: {again}"
            )
        with alone_in(folder):
            shutil.rmtree(folder / LOGS, ignore_errors=True)
            checkpoint.save_description(stage.new(), folder)
    torch.manual_seed(stage.origin.seed)
    model = stage.untrained(folder)
    with_workers = model.description.config.model_copy(update={"train": stage.config.train})
    model.description = model.description.model_copy(update={"config": with_workers})
    return model


def _changes(found: Described, now: dict[str, Any], origin: Origin) -> list[str]:
    """Those that would change the weights, which the number of loaders does not."""
    before, old = found.config.model_dump(), found.origin
    if "image" in now:
        now["image"]["width"] = now["image"]["width"] or before["image"]["width"]
    now["train"]["workers"] = before["train"]["workers"]
    changes = differences(before | {"seed": old.seed}, now | {"seed": origin.seed})
    return changes + ["other data"] * (old.digest != origin.digest or old.task != origin.task)


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise TimtError(f"Another process is training in {folder}.") from None
    with held:
        for killed in folder.glob(".*.tmp"):
            killed.unlink()
        yield
