"""A run: from its settings to a folder with a trained model."""

import logging
import shlex
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState

from timt_baselines import checkpoint
from timt_baselines.data.batches import Batches
from timt_baselines.data.material import extra_text, load_material
from timt_baselines.data.paraphrases import cached_paraphrases
from timt_baselines.devices import best_device
from timt_baselines.model import Description, Origin
from timt_baselines.presets import load_config
from timt_baselines.training.run_folder import alone_in, model_in
from timt_baselines.training.sizing import new_model
from timt_baselines.training.trainer import Trainer
from timt_baselines.training.validation import Validation
from timt_data.config import toml_value
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath, as_strings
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

    options: dict[str, object] = {"preset": preset, "task": task, "dataset": dataset, "seed": seed}
    options["minutes"] = minutes and f"{minutes:g}"
    texts = [each.digest for each in (material.texts, extra, paraphrases) if each]
    origin = Origin(
        model=model,
        preset=preset,
        seed=seed,
        task=task,
        data=f"{material.name}: {len(material.rows):,} pairs"
        + (f"; {len(extra):,} more of text alone" if extra else ""),
        constrained=bool(task) and not extra,
        digest=" ".join([*texts, material.pictures_digest()]),
        command=_command(model, options, changes, corpus),
    )
    with accelerator.main_process_first():
        started = model_in(
            folder, config, origin, lambda: new_model(config, material, extra, origin)
        )
    if started.description.outcome:
        _log.info("%s is already trained.", folder)
        return started.description
    _log.info("%s parameters; %s.", f"{started.parameters:,}", origin.data)
    part = accelerator.process_index, accelerator.num_processes
    batches = Batches(started, material, extra, paraphrases, part)
    with alone_in(folder) if leads else nullcontext():
        Trainer(started, Validation(started, material), folder, accelerator).run(batches, progress)
    accelerator.wait_for_everyone()
    return checkpoint.read_description(folder)


def is_first_process() -> bool:
    """Of those that a launcher started for the run just trained."""
    return bool(PartialState().is_main_process)


def _command(
    model: str, options: Mapping[str, object], overrides: Mapping[str, object], corpus: list[str]
) -> str:
    """The same run as a command line, less its `--out`."""
    given = [(name, value) for name, value in options.items() if value]
    given += [("set", f"{key}={toml_value(value)}") for key, value in overrides.items()]
    given += [("text", each) for each in corpus]
    words = (word for name, value in given for word in (f"--{name}", str(value)))
    return shlex.join(["timt-baseline", "train", model, *words])
