"""The commands that use trained models."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from timt_baselines.cli import options
from timt_data.cli.console import progress_bar
from timt_data.cli.options import Out


def predict(
    system: options.System,
    out: Annotated[Path, Option(metavar="SUBMISSION", help="The folder to write.")],
    task: options.Task = None,
    dataset: options.Dataset = None,
    split: Annotated[str | None, Option(metavar="NAME", help="test, by default.")] = None,
    beam: options.Beam = None,
    name: Annotated[str | None, Option(help="Of the system, for its card.")] = None,
) -> None:
    """Write a submission, with its card, for `timt-bench score`."""
    references = options.references_of(task, dataset, split)

    from timt_baselines import prediction
    from timt_baselines.systems import load_system

    loaded = load_system(system, beam)
    with progress_bar() as progress:
        done = prediction.predict(loaded, references, out, name=name, progress=progress)
    rate = f"{done.samples / done.seconds:.1f} a second on {done.hardware}"
    print(f"{out}: {done.samples:,} outputs of {done.card.system}, {rate}.")


def translate(
    system: options.System,
    images: Annotated[
        list[Path], Argument(metavar="IMAGE...", help="Image files, or folders of them.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write outputs.jsonl, with transcripts.")
    ] = None,
    beam: options.Beam = None,
    whole: Annotated[
        bool, Option("--whole", help="Each image is one line: do not look for lines in it.")
    ] = False,
) -> None:
    """Translate each line of text in your own images."""
    from timt_baselines.own_images import image_files, translate_images
    from timt_baselines.systems import load_system
    from timt_data.files import new_folder

    files = image_files(images)
    with new_folder(out) if out else nullcontext() as folder:
        rows = []
        for row in translate_images(load_system(system, beam), files, whole=whole):
            for text in row["translation" if "translation" in row else "transcript"].split("\n"):
                print(text if files == images[:1] else f"{row['file']}\t{text}")
            rows.append(f"{json.dumps(row, ensure_ascii=False)}\n")
        if folder:
            (folder / "outputs.jsonl").write_bytes("".join(rows).encode(errors="replace"))


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `train` wrote.")],
    out: Out,
    task: options.Task = None,
    dataset: options.Dataset = None,
    split: Annotated[str | None, Option(metavar="NAME", help="Whose features to show.")] = None,
) -> None:
    """Draw the runs' curves, and their picture and text features in two dimensions."""
    from timt_baselines.plots import plot_runs

    given = task or dataset
    samples = (
        options.references_of(task, dataset, split or (task and "validation")) if given else None
    )
    for name in plot_runs(runs, out, samples):
        print(out / name)
