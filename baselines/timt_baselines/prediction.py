"""Running a system on a task or a dataset, into a submission."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from timt_baselines import devices
from timt_baselines.model import Output
from timt_baselines.submission_card import card_of
from timt_baselines.systems import CHUNK, System
from timt_bench.card import Card
from timt_bench.references import References
from timt_bench.submission import CARD, OUTPUTS
from timt_data.batches import batches
from timt_data.effects.encode import decode, encode
from timt_data.errors import TimtError
from timt_data.files import StrPath, new_folder
from timt_data.media import as_png
from timt_data.progress import Progress, no_progress

IMAGES = "images"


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
    system = system.for_pages(references.has_target_images)
    check_suits(system, references)
    system = system if references.has_target_images else replace(system, drawer=None)
    card = card_of(system, references, name or system.name)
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
    return Prediction(card, len(references.ids), seconds, devices.hardware(devices.best_device()))


def check_suits(system: System, references: References) -> None:
    if not system.suits(references.pair):
        raise TimtError(
            f"This system is for {system.pair}, and {references.name} is {references.pair}."
        )
    if system.reader and system.reads_pages != references.has_target_images:
        held, read = ("single lines", "pages")[:: 1 if system.reads_pages else -1]
        raise TimtError(f"{references.name} holds {held}, and this system reads {read}.")
    if not system.reader and not references.sources:
        raise TimtError(f"{references.name} has no source text for a model of text alone.")


def _outputs(
    system: System, references: References, folder: Path, progress: Progress
) -> Iterator[Output]:
    if system.reader:
        images = (decode(image["bytes"]) for image in references.column("source_image"))
        chunks = system.read_in_chunks(images)
    else:
        chunks = map(system.translate, batches(references.sources or (), CHUNK))
    progress("Predicting", 0, len(references.ids))
    for number, outputs in enumerate(chunks):
        names = [f"{IMAGES}/{number * CHUNK + row + 1:06}.png" for row in range(len(outputs))]
        yield from with_pages(system, outputs, folder, names) if system.drawer else outputs
        progress("Predicting", number * CHUNK + len(outputs), len(references.ids))


def with_pages(
    system: System, outputs: Sequence[Output], folder: Path, names: Sequence[str]
) -> Iterator[Output]:
    """Draws each translation into the file of that name, which becomes its `image`."""
    pages = system.draw([" ".join(output["translation"].split()) for output in outputs])
    for output, page, name in zip(outputs, pages, names, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(encode([page], None) if page.ndim == 2 else as_png(page))
        yield output | {"image": name}
