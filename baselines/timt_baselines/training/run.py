"""A run: from its settings to a folder with a trained model."""

import logging
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState

from timt_baselines import checkpoint
from timt_baselines.data.material import load_material
from timt_baselines.description import Described, Description, Origin, Outcome
from timt_baselines.devices import best_device
from timt_baselines.drawing.generator_stage import GeneratorStage
from timt_baselines.drawing.tokeniser_stage import TokeniserStage
from timt_baselines.presets import STAGES, load_config, stage_names
from timt_baselines.training.run_folder import alone_in, model_in
from timt_baselines.training.stage import Job, Stage
from timt_baselines.training.trainer import Trainer
from timt_baselines.training.translator_stage import TranslatorStage, check_extra_text
from timt_data.config import toml_value
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath, as_strings
from timt_data.progress import Progress, no_progress

_log = logging.getLogger(__name__)

_STAGES: dict[str, type[Stage[Any]]] = dict(
    zip(STAGES, (TranslatorStage, TokeniserStage, GeneratorStage), strict=True)
)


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
    stage: str | None = None,
    progress: Progress = no_progress,
) -> Described:
    """Train into the folder `out`, as `timt-baseline train` does. `load_model(out)` is the result.

    The same call resumes a run that was cut, and leaves a finished one as it is. A model's stages
    are trained in turn, unless `stage` picks one; the description is that of the first.
    """
    folder, changes, corpus = Path(out).expanduser(), dict(overrides or {}), as_strings(text)
    config = load_config(model, preset, changes, minutes)
    names = stage_names(model, config, stage)
    check_extra_text(model, config, corpus)
    if not 0 <= seed < 2**63:
        raise TimtError("--seed is a whole number from 0.")
    unused = DistributedDataParallelKwargs(
        find_unused_parameters=bool(config.train.apart or config.page) or not config.encoder.shared
    )
    accelerator = Accelerator(cpu=best_device().type == "cpu", kwargs_handlers=[unused])
    if not accelerator.is_main_process:
        logging.getLogger("timt_baselines").setLevel(logging.WARNING)
        progress = no_progress
    material = load_material(task, dataset, config, progress)
    options: dict[str, object] = {"preset": preset, "task": task, "dataset": dataset, "seed": seed}
    options["minutes"] = minutes and f"{minutes:g}"
    origin = Origin(
        model=model,
        preset=preset,
        seed=seed,
        task=task,
        data=f"{material.name}: {len(material.rows):,} pairs",
        constrained=bool(task),
        digest=f"{material.texts.digest} {material.pictures_digest()}",
        command=_command(model, options, changes, corpus),
    )
    part = accelerator.process_index, accelerator.num_processes
    job = Job(folder, config, material, corpus, origin, part, progress)
    if STAGES[0] not in names:
        with accelerator.main_process_first():
            _check_home(job)
    first, *_ = (_trained(_stage(name, job), job, accelerator) for name in names)
    return first


def _stage(name: str, job: Job) -> Stage[Any]:
    """Where there are several, each has the command that trains it alone."""
    command = job.origin.command + f" --stage {name}" * bool(job.config.generator)
    return _STAGES[name](job._replace(origin=job.origin.model_copy(update={"command": command})))


def _check_home(job: Job) -> None:
    """A later stage lives in the folder of a translator, trained or not, of the same languages."""
    if not (job.folder / checkpoint.DESCRIPTION).exists():
        model_in(job.folder, _stage(STAGES[0], job))
    found = checkpoint.read_description(job.folder, Description)
    if not found.page or found.pair != str(job.material.pair):
        raise TimtError(
            f"{job.folder} holds {found.origin.model} for {found.pair}. Give --out a new folder."
        )


def _trained(stage: Stage[Any], job: Job, accelerator: Accelerator) -> Described:
    folder = job.folder / stage.folder
    with accelerator.main_process_first():
        model = model_in(job.folder, stage)
    if model.description.outcome:
        _log.info("%s is already trained.", folder)
    else:
        _log.info("%s: %s parameters; %s.", folder, f"{model.parameters:,}", stage.origin.data)
        with alone_in(folder) if accelerator.is_main_process else nullcontext():
            with accelerator.main_process_first():
                lesson = stage.lesson(model)
            Trainer(model, lesson, folder, accelerator).run(job.progress)
        accelerator.wait_for_everyone()
        accelerator.free_memory()
    return checkpoint.read_description(folder, stage.described)


def outcomes(out: StrPath, stages: Sequence[str]) -> Iterator[tuple[Path, Outcome]]:
    """Of those stages of a run that are done, each with its folder."""
    for stage in map(_STAGES.__getitem__, stages):
        folder = Path(out).expanduser() / stage.folder
        if done := checkpoint.read_description(folder, stage.described).outcome:
            yield folder, done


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
