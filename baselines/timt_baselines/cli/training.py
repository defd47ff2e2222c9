"""The commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from timt_baselines.cli import options
from timt_data.cli.console import print_table, progress_bar
from timt_data.cli.options import Out


def models(
    model: Annotated[str | None, Argument(help="Print all of this one's settings.")] = None,
    preset: options.Preset = "paper",
) -> None:
    """List the models, or the settings of one."""
    from timt_baselines.presets import load_config, model_titles, settings_of
    from timt_data.config import as_toml

    if model:
        print(as_toml(settings_of(load_config(model, preset))).strip())
    else:
        print_table([("model", "what it is"), *model_titles().items()])


def train(
    model: Annotated[str, Argument(help="A name from `timt-baseline models`, like metimt.")],
    preset: options.Preset,
    out: Annotated[Path, Option(metavar="RUN", help="The folder to write, or to resume in.")],
    task: options.Task = None,
    dataset: options.Dataset = None,
    minutes: Annotated[
        float | None,
        Option(metavar="N", help="Train each stage so long; the schedule fits itself."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For weights, order and pictures.")] = 0,
    settings: options.Set = None,
    text: Annotated[
        list[str] | None,
        Option(metavar="CORPUS", help="More parallel text. For two files, give it twice."),
    ] = None,
    stage: Annotated[
        str | None,
        Option(metavar="NAME", help="Of umtit, only translator, tokeniser or generator."),
    ] = None,
) -> None:
    """Train a model. The same command resumes a run that was cut."""
    from timt_baselines.presets import load_config, stage_names
    from timt_data.config import parse_override

    overrides = dict(parse_override(each, "train.batch=32") for each in settings or ())
    # A mistake shows before torch loads.
    stages = stage_names(model, load_config(model, preset, overrides), stage)

    from timt_baselines.training import run
    from timt_baselines.training.stage import MEASURES

    with progress_bar() as progress:
        run.train(
            model,
            out,
            preset=preset,
            task=task,
            dataset=dataset,
            minutes=minutes,
            seed=seed,
            overrides=overrides,
            text=text or (),
            stage=stage,
            progress=progress,
        )
    for folder, done in run.outcomes(out, stages) if run.is_first_process() else ():
        metric = MEASURES[done.metric]
        print(f"{folder}: {done.steps:,} steps in {done.minutes:.1f} minutes on {done.hardware}.")
        print(f"Validation {metric.label} {metric.spelled(done.score)}, from {done.weights}.")


def paraphrase(
    task: options.Task = None,
    dataset: options.Dataset = None,
    through: Annotated[
        tuple[str, str] | None,
        Option(
            metavar="THERE BACK",
            help="Two translators: runs, or hf:OWNER/NAME. Without them, two are trained.",
        ),
    ] = None,
    preset: options.Preset = "cpu",
    minutes: Annotated[float, Option(metavar="N", help="For each that is trained.")] = 5,
) -> None:
    """Make the round-trip paraphrases that the text-text loss of the preset `paper` needs."""
    from timt_baselines import round_trip

    with progress_bar() as progress:
        path, sentences, changed = round_trip.paraphrase(
            task=task,
            dataset=dataset,
            through=through or (),
            preset=preset,
            minutes=minutes,
            progress=progress,
        )
    print(f"{path}: {sentences:,} sentences, of which {changed:,} came back changed.")


def experiment(
    name: Annotated[
        str,
        Argument(
            metavar="NAME|FILE",
            help="rivals, table-2, table-3, table-5, table-7, figure-10, umtit-table-2, "
            "umtit-table-3, or a TOML file.",
        ),
    ],
    out: Out,
    task: options.Task = None,
    dataset: options.Dataset = None,
    preset: Annotated[str | None, Option(metavar="NAME", help=options.PRESETS)] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="For each system.")] = None,
    split: Annotated[str, Option(metavar="NAME", help="To score on.")] = "test",
    jobs: Annotated[int, Option(metavar="N", help="Train N at once, on one thread each.")] = 1,
) -> None:
    """Train, predict and score several systems on one budget. The same command resumes."""
    from timt_baselines.experiments.plan import load_experiment

    given = {
        "task": task,
        "dataset": dataset and str(dataset),
        "preset": preset,
        "minutes": minutes,
    }
    loaded = load_experiment(name, {k: value for k, value in given.items() if value is not None})

    from timt_baselines.experiments.runner import run_experiment

    with progress_bar() as progress:
        table = run_experiment(loaded, out, split=split, jobs=jobs, progress=progress)
    print(table.read_text(encoding="utf-8"))
    print(f"Written to {table}.")
