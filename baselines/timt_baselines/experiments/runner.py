"""Training and predicting whatever an experiment still lacks."""

import json
import logging
import shutil
from pathlib import Path

from timt_baselines.checkpoint import DESCRIPTION
from timt_baselines.experiments.plan import Experiment, Row, Run, rows_of
from timt_baselines.experiments.results import Result, write_results
from timt_baselines.given_data import references_of
from timt_baselines.prediction import predict
from timt_baselines.system_names import load_system
from timt_baselines.training.run import train
from timt_bench.references import References
from timt_data.errors import TimtError
from timt_data.files import StrPath, write_text
from timt_data.process import KEPT_FOR_TENSORS
from timt_data.progress import Progress, no_progress
from timt_data.workers import Workers

_log = logging.getLogger(__name__)

RUNS, SUBMISSIONS, _TIMING = "runs", "submissions", "timing.json"


def run_experiment(
    experiment: Experiment,
    out: StrPath,
    *,
    split: str = "test",
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Path:
    """The path of its table. Experiments with one `out` share their equal runs.

    With several `jobs`, so many models train at once, on one thread each. Predictions are timed
    after all training, one at a time.
    """
    root, rows = Path(out).expanduser(), rows_of(experiment)
    if jobs < 1:
        raise TimtError("--jobs must be at least 1.")
    references = references_of(experiment.task, experiment.dataset, split)
    if references.split == "train":
        raise TimtError("An experiment is scored on test or validation, not on train.")
    runs = {run.name: run for row in rows for run in row.runs}
    longest_first = sorted(runs.values(), key=lambda run: -(run.arguments["minutes"] or 0))
    context = root, progress if jobs == 1 else no_progress
    with Workers(context, jobs, kept=KEPT_FOR_TENSORS) as pool:
        for done, name in enumerate(pool.map(_train, longest_first, patience=0), 1):
            _log.info("Trained %s, %d of %d.", name, done, len(runs))
    budget = experiment.preset + (f", {experiment.minutes:g} min" if experiment.minutes else "")
    results = [_result(row, budget, root, references, progress) for row in rows]
    return write_results(experiment, results, references, root)


def _train(context: tuple[Path, Progress], run: Run) -> str:
    root, progress = context
    train(run.model, root / RUNS / run.name, **run.arguments, progress=progress)
    return run.name


def _result(
    row: Row, budget: str, root: Path, references: References, progress: Progress
) -> Result:
    early = row.entrant.early_stopping
    stem = "+".join(run.name for run in row.runs) + "-early" * early
    folder = root / SUBMISSIONS / references.split / stem
    runs = [root / RUNS / run.name for run in row.runs]
    trained = max((run / DESCRIPTION).stat().st_mtime for run in runs)
    if not ((folder / _TIMING).exists() and (folder / _TIMING).stat().st_mtime >= trained):
        shutil.rmtree(folder, ignore_errors=True)
        name = f"{row.name} ({budget})"
        system = load_system(runs, early_stopping=early)
        done = predict(system, references, folder, name=name, progress=progress)
        timing = {"samples_per_second": done.samples / done.seconds, "hardware": done.hardware}
        write_text(folder / _TIMING, json.dumps(timing))
    return Result(row, folder, **json.loads((folder / _TIMING).read_bytes()))
