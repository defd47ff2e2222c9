"""Running a system on a task or a dataset, into a submission."""

import json
import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

from timt_baselines import devices
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.model import Output
from timt_baselines.systems import RENDER, System, same_language
from timt_bench.card import Card
from timt_bench.references import References
from timt_bench.submission import CARD, OUTPUTS
from timt_bench.task import load_task, task_names
from timt_data.batches import batches
from timt_data.effects.encode import decode, encode
from timt_data.errors import TimtError
from timt_data.files import StrPath, new_folder
from timt_data.media import as_png
from timt_data.progress import Progress, no_progress

IMAGES = "images"
_CHUNK = 512


class Prediction(NamedTuple):
    card: Card
    samples: int
    seconds: float
    """From encoded pictures to outputs, with the models already loaded."""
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
    system = system if references.has_target_images else replace(system, drawer=None)
    card = _card(system, references, name or system.name)
    with new_folder(out) as folder:
        if system.reader:
            references.folder  # noqa: B018 - a task is drawn before the clock starts
        began = time.perf_counter()
        with (folder / f"{OUTPUTS}.jsonl").open("w", encoding="utf-8", newline="\n") as file:
            outputs = _outputs(system, references, folder, progress)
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
    if system.reader and system.reads_pages != references.has_target_images:
        held, read = ("single lines", "pages")[:: 1 if system.reads_pages else -1]
        raise TimtError(f"{references.name} holds {held}, and this system reads {read}.")
    if not system.reader and not references.sources:
        raise TimtError(f"{references.name} has no source text for a model of text alone.")


def _outputs(
    system: System, references: References, folder: Path, progress: Progress
) -> Iterator[Output]:
    inputs: Iterable[Any] = (
        references.column("source_image") if system.reader else references.sources or ()
    )
    for number, chunk in enumerate(batches(inputs, _CHUNK)):
        progress("Predicting", number * _CHUNK, len(references.ids))
        if system.reader:
            outputs = system.read(decode(image["bytes"]) for image in chunk)
        else:
            outputs = system.translate(chunk)
        names = [f"{IMAGES}/{number * _CHUNK + row + 1:06}.png" for row in range(len(chunk))]
        yield from with_pages(system, outputs, folder, names) if system.drawer else outputs


def with_pages(
    system: System, outputs: Sequence[Output], folder: Path, names: Sequence[str]
) -> Iterator[Output]:
    """Draws each translation into the file of that name, which becomes its `image`."""
    pages = system.draw([" ".join(output["translation"].split()) for output in outputs])
    for output, page, name in zip(outputs, pages, names, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(encode([page], None) if page.ndim == 2 else as_png(page))
        yield output | {"image": name}


def _card(system: System, references: References, name: str) -> Card:
    if not 1 <= len(name) <= 120:
        raise TimtError("--name has 1 to 120 characters.")
    task, descriptions = references.task, [model.description for model in system.trained]
    origins = [each.origin for each in descriptions]
    runs = ["RUN"] if len(system.models) == 1 else ["RECOGNISER", "TRANSLATOR"]
    words = [
        "timt-baseline",
        "predict",
        "+".join(runs + [RENDER] * isinstance(system.drawer, Rendering)),
    ]
    words += ["--task", task.name] if task else ["--dataset", references.name]
    words += ["--split", references.split] * (references.split != "test")
    words += ["--beam", str(system.beam)] if system.beam else []
    words += ["--early-stopping"] * system.early_stopping
    homes = chain(runs, repeat(runs[0]))  # the stages that draw are in their translator's run
    commands = dict.fromkeys(f"{each.command} --out {next(homes)}" for each in origins)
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
        parameters=sum(model.parameters for model in system.trained),
        training_data="; ".join(dict.fromkeys(each.data for each in origins)),
        compute="; ".join(spent),
        track="constrained" if constrained and system.reader else "open",
        command=" && ".join([*commands, f"{shlex.join(words)} --out DIR"])[:2000],
    )
