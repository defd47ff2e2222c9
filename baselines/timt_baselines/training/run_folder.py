"""Starting a run in a folder, or finding it there again."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from timt_baselines import checkpoint
from timt_baselines.config import Config
from timt_baselines.model import Description, Model, Origin
from timt_baselines.training.trainer import LOGS
from timt_data.config import differences
from timt_data.errors import TimtError
from timt_data.files import new_folder


def model_in(folder: Path, config: Config, origin: Origin, new: Callable[[], Model]) -> Model:
    """The run's model with its first weights. A run that never saved any may be replaced."""
    if not (folder / checkpoint.DESCRIPTION).exists():
        with new_folder(folder) as stage:
            checkpoint.save_description(new(), stage)
    found = checkpoint.read_description(folder)
    if changes := _changes(found, config, origin):
        if found.outcome or any(folder.glob("*.safetensors")):
            again = f"{found.origin.command} --out {shlex.quote(str(folder))}"
            raise TimtError(
                f"{folder} holds a run with other settings ({'; '.join(changes[:5])}). Give --out "
                f"a new folder, or resume it: {again}"
            )
        with alone_in(folder):
            shutil.rmtree(folder / LOGS, ignore_errors=True)
            checkpoint.save_description(new(), folder)
    torch.manual_seed(origin.seed)
    model = checkpoint.untrained_model(folder)
    with_workers = model.config.model_copy(update={"train": config.train})
    model.description = model.description.model_copy(update={"config": with_workers})
    return model


def _changes(found: Description, config: Config, origin: Origin) -> list[str]:
    """Those that would change the weights, which the number of loaders does not."""
    before, now, old = found.config.model_dump(), config.model_dump(), found.origin
    now["image"]["width"] = config.image.width or found.config.image.width
    now["train"]["workers"] = found.config.train.workers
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
