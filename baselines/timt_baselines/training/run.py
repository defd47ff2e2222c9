"""A run: from its settings to a folder with a trained model."""

import logging
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from filelock import FileLock, Timeout

from timt_baselines import checkpoint
from timt_baselines.config import Config
from timt_baselines.data.batches import Batches
from timt_baselines.data.material import Material, Texts, extra_text, load_material
from timt_baselines.data.paraphrases import cached_paraphrases
from timt_baselines.devices import best_device
from timt_baselines.model import Description, Model, Origin
from timt_baselines.presets import load_config
from timt_baselines.training.sizing import new_model
from timt_baselines.training.trainer import Trainer
from timt_baselines.training.validation import Validation
from timt_data.config import differences, toml_value
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath, as_strings, new_folder
from timt_data.progress import Progress, no_progress

_log = logging.getLogger(__name__)


def train(
    model: str,
    out: StrPath,
    *,
    preset: str,
    task: str | None = None,
    dataset: StrPath | None = None,
    minutes: float | None = None,
    seed: int = 0,
    overrides: Mapping[str, object] | None = None,
    text: Paths = (),
    progress: Progress = no_progress,
) -> Description:
    """Train into the folder `out`, as `timt-baseline train` does. `load_model(out)` is the result.

    The same call resumes a run that was cut, and leaves a finished one as it is.
    """
    folder, changes, corpus = Path(out).expanduser(), dict(overrides or {}), as_strings(text)
    budget = {} if minutes is None else {"train.minutes": minutes}
    config = load_config(model, preset, changes | budget)
    if corpus and not (config.translates and (config.loss.text or not config.encoder.shared)):
        raise TimtError(
            f"{model} does not learn from text alone. Drop --text, or --set loss.text=1."
        )
    if not 0 <= seed < 2**63:
        raise TimtError("--seed is a whole number from 0.")
    unused = DistributedDataParallelKwargs(
        find_unused_parameters=bool(config.train.apart) or not config.encoder.shared
    )
    accelerator = Accelerator(cpu=best_device().type == "cpu", kwargs_handlers=[unused])
    leads = accelerator.is_main_process
    if not leads:
        logging.getLogger("timt_baselines").setLevel(logging.WARNING)
    material = load_material(task, dataset, config, progress if leads else no_progress)
    extra = extra_text(corpus, material, progress if leads else no_progress) if corpus else None
    round_trip = "text_text" in config.loss.contrasts and config.data.paraphrases == "round_trip"
    paraphrases = cached_paraphrases(material) if round_trip else None

    words = ["timt-baseline", "train", model, "--preset", preset]
    words += ["--task", task] if task else ["--dataset", str(dataset)]
    words += ["--minutes", f"{minutes:g}"] if minutes else []
    words += ["--seed", str(seed)] if seed else []
    words += [w for key, value in changes.items() for w in ("--set", f"{key}={toml_value(value)}")]
    words += [word for each in corpus for word in ("--text", each)]
    texts = [each.digest() for each in (material.texts, extra, paraphrases) if each]
    origin = Origin(
        model=model,
        preset=preset,
        seed=seed,
        task=task,
        data=f"{material.name}: {len(material.rows):,} pairs"
        + (f"; {len(extra):,} more of text alone" if extra else ""),
        constrained=bool(task) and not extra,
        digest=" ".join([*texts, material.pictures_digest()]),
        command=shlex.join(words),
    )
    with accelerator.main_process_first():
        started = _started(folder, config, material, extra, origin)
    if started.description.outcome:
        _log.info("%s is already trained.", folder)
        return started.description
    _log.info("%s parameters; %s.", f"{started.parameters:,}", origin.data)
    part = accelerator.process_index, accelerator.num_processes
    batches = Batches(started, material, extra, paraphrases, part)
    with _alone_in(folder, leads):
        Trainer(started, Validation(started, material), folder, accelerator).run(batches, progress)
    accelerator.wait_for_everyone()
    return checkpoint.read_description(folder)


def is_first_process() -> bool:
    """Of those that a launcher started for the run just trained."""
    return bool(PartialState().is_main_process)


def _started(
    folder: Path, config: Config, material: Material, extra: Texts | None, origin: Origin
) -> Model:
    """The model that the folder describes, which is written there first if the run is new."""
    if not (folder / checkpoint.DESCRIPTION).exists():
        with new_folder(folder) as stage:
            checkpoint.save_description(new_model(config, material, extra, origin), stage)
    torch.manual_seed(origin.seed)
    model = checkpoint.untrained_model(folder)
    before, now = model.config.model_dump(), config.model_dump()
    now["image"]["width"] = config.image.width or model.config.image.width
    now["train"]["workers"] = model.config.train.workers
    old = model.description.origin
    changes = differences(before | {"seed": old.seed}, now | {"seed": origin.seed})
    changes += ["other data"] * (old.digest != origin.digest or old.task != origin.task)
    if changes:
        raise TimtError(
            f"{folder} holds a run with other settings ({'; '.join(changes[:5])}). Give --out a "
            f"new folder, or resume it with: {old.command} --out {shlex.quote(str(folder))}"
        )
    return model


@contextmanager
def _alone_in(folder: Path, leads: bool) -> Iterator[None]:
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        if leads:
            lock.acquire()
            for killed in folder.glob(".*.tmp"):
                killed.unlink()
    except Timeout:
        raise TimtError(f"Another process is training in {folder}.") from None
    try:
        yield
    finally:
        lock.release()
