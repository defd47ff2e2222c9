"""The commands that use trained models."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from timt_baselines.cli import options
from timt_data.cli.console import print_table, progress_bar
from timt_data.cli.options import Out


def predict(
    system: options.System,
    out: Annotated[Path, Option(metavar="SUBMISSION", help="The folder to write.")],
    task: options.Task = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    beam: options.Beam = None,
    early_stopping: options.EarlyStopping = False,
    name: Annotated[str | None, Option(help="Of the system, for its card.")] = None,
) -> None:
    """Write a submission, with its card, for `timt-bench score`."""
    from timt_baselines.given_data import references_of

    references = references_of(task, dataset, split)

    from timt_baselines import prediction
    from timt_baselines.system_names import load_system

    loaded = load_system(system, beam, early_stopping, str(references.pair))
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
        Path | None, Option(metavar="DIR", help="Also write outputs.jsonl, and any pages.")
    ] = None,
    beam: options.Beam = None,
    early_stopping: options.EarlyStopping = False,
    whole: Annotated[
        bool, Option("--whole", help="Each image is one text: do not take its lines one by one.")
    ] = False,
    pair: Annotated[
        str | None, Option(metavar="SRC-TGT", help="The languages, for ready-made parts.")
    ] = None,
) -> None:
    """Translate the text in your own images."""
    from timt_baselines.own_images import translate_images
    from timt_baselines.system_names import load_system
    from timt_data.languages import parse_pair

    loaded = load_system(system, beam, early_stopping, pair)
    if pair and not loaded.pair.target and parse_pair(pair).target:
        print(f"{system} only transcribes. To translate, give {system}+mt.", file=sys.stderr)
    alone = len(images) == 1 and images[0].is_file()
    # A model of pages says what it read, too.
    fields = loaded.fields if loaded.reads_pages else loaded.fields[-1:]
    for row in translate_images(loaded, images, whole=whole, out=out):
        for text in "\n".join(row[field] for field in fields).split("\n"):
            print(text if alone else f"{row['file']}\t{text}")


def score_pages(
    run: Annotated[
        str, Argument(metavar="RUN", help="Of umtit, or a VQGAN of diffusers as hf:OWNER/NAME.")
    ],
    out: Out,
    task: options.Task = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    limit: Annotated[int, Option(metavar="N", help="The first so many samples.")] = 200,
    frechet: Annotated[str, Option(metavar="NAME", help="fd_dinov2 or fid.")] = "fd_dinov2",
    workers: Annotated[int | None, Option(metavar="N", help="Processes that read.")] = None,
) -> None:
    """Score a tokeniser's and a generator's pages, and show them beside the references."""
    from timt_baselines.given_data import references_of

    references = references_of(task, dataset, split)

    from timt_baselines.drawing import assessment
    from timt_bench.metrics.registry import METRICS

    with progress_bar() as progress:
        done = assessment.score_pages(
            run, references, out, limit=limit, frechet=frechet, workers=workers, progress=progress
        )
    rows = [
        (name, f"{cer:.2%}", f"{unreadable:.1%}", f"{ssim:.4f}", f"{distance:.2f}")
        for name, cer, unreadable, ssim, distance in done.rows
    ]
    print_table([("pages", "OCR's CER", "unreadable", "SSIM", METRICS[frechet].label), *rows])
    print(f"{done.pages:,} pairs use {done.used:,} of {done.codes:,} codes. Written to {out}.")


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `train` wrote.")],
    out: Out,
    task: options.Task = None,
    dataset: options.Dataset = None,
    split: Annotated[str | None, Option(metavar="NAME", help="Whose features to show.")] = None,
) -> None:
    """Draw the runs' curves, and their picture and text features in two dimensions."""
    from timt_baselines.given_data import references_of
    from timt_baselines.plots import plot_runs

    given = task or dataset
    samples = references_of(task, dataset, split or (task and "validation")) if given else None
    for name in plot_runs(runs, out, samples):
        print(out / name)
