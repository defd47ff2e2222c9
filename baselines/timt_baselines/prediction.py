"""Running a system on a task or a dataset, into a submission."""

import json
import shlex
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from timt_baselines import devices
from timt_baselines.model import Output
from timt_baselines.systems import System, same_language
from timt_bench.card import Card
from timt_bench.references import References
from timt_bench.submission import CARD, OUTPUTS
from timt_bench.task import load_task, task_names
from timt_data.batches import batches
from timt_data.effects.encode import decode
from timt_data.errors import TimtError
from timt_data.files import StrPath, new_folder
from timt_data.progress import Progress, no_progress

_CHUNK = 1024


class Prediction(NamedTuple):
    card: Card
    samples: int
    seconds: float
    """From encoded pictures to text, with the models already loaded."""
    hardware: str


def predict(
    system: System,
    references: References,
    out: StrPath,
    *,
    name: str | None = None,
    progress: Progress = no_progress,
) -> Prediction:
    """Write a submission with its card. A system that reads pictures is given nothing else."""
    check_suits(system, references)
    card = _card(system, references, name or system.name)
    with new_folder(out) as folder:
        if system.reader:
            references.folder  # noqa: B018 - a task is drawn before the clock starts
        began = time.perf_counter()
        with (folder / f"{OUTPUTS}.jsonl").open("w", encoding="utf-8", newline="\n") as file:
            outputs = _outputs(system, references, progress)
            for each, output in zip(references.ids, outputs, strict=True):
                print(json.dumps({"id": each, **output}, ensure_ascii=False), file=file)
        seconds = time.perf_counter() - began
        (folder / CARD).write_text(card.as_toml(), encoding="utf-8")
    return Prediction(card, len(references.ids), seconds, devices.hardware(system.models[0].device))


def check_suits(system: System, references: References) -> None:
    own, asked = system.pair, references.pair
    if not same_language(own.source, asked.source) or (
        own.target and asked.target and not same_language(own.target, asked.target)
    ):
        raise TimtError(f"This system is for {own}, and {references.name} is {asked}.")
    if system.reader and references.has_target_images:
        raise TimtError(f"{references.name} holds pages, and this system reads single lines.")
    if not system.reader and not references.sources:
        raise TimtError(f"{references.name} has no source text for a model of text alone.")


def _outputs(system: System, references: References, progress: Progress) -> Iterator[Output]:
    inputs: Iterable[Any] = (
        references.column("source_image") if system.reader else references.sources or ()
    )
    for number, chunk in enumerate(batches(inputs, _CHUNK)):
        progress("Predicting", number * _CHUNK, len(references.ids))
        if system.reader:
            yield from system.read(decode(image["bytes"]) for image in chunk)
        else:
            yield from system.translate(chunk)


def _card(system: System, references: References, name: str) -> Card:
    if not 1 <= len(name) <= 120:
        raise TimtError("--name has 1 to 120 characters.")
    task, descriptions = references.task, [model.description for model in system.models]
    origins = [each.origin for each in descriptions]
    runs = ["RUN"] if len(origins) == 1 else ["RECOGNISER", "TRANSLATOR"]
    words = ["timt-baseline", "predict", "+".join(runs)]
    words += ["--task", task.name] if task else ["--dataset", references.name]
    words += ["--split", references.split] * (references.split != "test")
    words += ["--beam", str(system.beam)] if system.beam else []
    commands = [f"{each.command} --out {run}" for each, run in zip(origins, runs, strict=True)]
    constrained = task and all(
        each.constrained
        and each.task in task_names()
        and load_task(each.task).corpus.get("train") == task.corpus.get("train")
        for each in origins
    )
    spent = [
        f"{done.minutes:.1f} minutes on {done.hardware}, {done.steps:,} steps"
        if done
        else "cut short"
        for done in (each.outcome for each in descriptions)
    ]
    return Card(
        system=name,
        task=task.name if task else None,
        task_version=task.version if task else None,
        split=references.split,
        parameters=sum(model.parameters for model in system.models),
        training_data="; ".join(dict.fromkeys(each.data for each in origins)),
        compute="; ".join(spent),
        track="constrained" if constrained and system.reader else "open",
        command=" && ".join([*commands, f"{shlex.join(words)} --out DIR"])[:2000],
    )
