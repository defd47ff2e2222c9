"""Pictures of runs: their curves (METIMT's figure 11) and their features (figure 8)."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from timt_baselines.checkpoint import WEIGHTS, load_model, read_description
from timt_baselines.description import Description
from timt_baselines.model import BATCH, Model
from timt_baselines.prediction import check_suits
from timt_baselines.presets import STAGES
from timt_baselines.systems import System
from timt_baselines.training.trainer import LOGS
from timt_bench.references import References
from timt_data.batches import batches
from timt_data.effects.encode import decode
from timt_data.errors import TimtError
from timt_data.files import StrPath, new_folder

CURVES, FEATURES = "curves.png", "features.png"
_SAMPLES = 128

Curves = dict[str, tuple[list[int], list[float]]]


def plot_runs(
    runs: Sequence[StrPath], out: StrPath, samples: References | None = None
) -> list[str]:
    """Writes `curves.png`, and `features.png` for runs that encode both pictures and text.

    The features are those of `samples`: by default the validation split of the first run's task.
    """
    folders = [Path(run).expanduser() for run in runs]
    descriptions = [read_description(folder, Description) for folder in folders]
    names = [folder.resolve().name for folder in folders]
    names = list(map(str, runs)) if len(set(names)) < len(names) else names
    figures = {CURVES: _curves(dict(zip(names, map(read_curves, folders), strict=True)))}
    if not samples and (task := descriptions[0].origin.task):
        samples = References.of_task(task, "validation")
    both = [
        each.config.sees and each.config.has_text_path and (folder / WEIGHTS).exists()
        for each, folder in zip(descriptions, folders, strict=True)
    ]
    if samples and any(both):
        chosen = [(n, load_model(f)) for n, f, has in zip(names, folders, both, strict=True) if has]
        figures[FEATURES] = _features(dict(chosen), samples)
    with new_folder(out) as folder:
        for name, figure in figures.items():
            figure.savefig(folder / name, dpi=110)
    return list(figures)


def read_curves(run: Path) -> Curves:
    """Steps and values by their name in TensorBoard. Steps that were taken again count once."""
    logs = {"": run / LOGS} | {f" ({stage})": run / stage / LOGS for stage in STAGES[1:]}
    logs = {stage: folder for stage, folder in logs.items() if folder.is_dir()}
    if not logs:
        raise TimtError(f"{run} has no logs: {LOGS}/ is missing.")
    curves = {}
    for stage, folder in logs.items():
        log = EventAccumulator(str(folder), {"scalars": 0}).Reload()
        for tag in log.Tags()["scalars"]:
            events = log.Scalars(tag)
            curves[tag + stage] = [each.step for each in events], [each.value for each in events]
    return curves


def panels(count: int, height: float = 3) -> tuple[Figure, list[Axes]]:
    columns = min(count, 4)
    rows = -(-count // columns)
    figure = Figure(figsize=(4.2 * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def plain(text: str) -> str:
    """So that Matplotlib takes it neither for a formula nor for a hidden label."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def _curves(runs: dict[str, Curves]) -> Figure:
    tags = sorted({tag for own in runs.values() for tag in own if tag.startswith(("loss", "val"))})
    if not tags:
        raise TimtError("Nothing is logged yet.")
    figure, all_axes = panels(len(tags))
    lines = {}
    for tag, axes in zip(tags, all_axes, strict=True):
        for index, (name, curves) in enumerate(runs.items()):
            if tag in curves:
                marker = "o" if len(curves[tag][0]) < 30 else ""
                (lines[name],) = axes.plot(
                    *curves[tag], color=f"C{index}", marker=marker, lw=1, ms=3
                )
        axes.set(title=tag.replace("/", ": ").replace("_", "-"), xlabel="step")
        axes.grid(alpha=0.3)
    figure.legend(lines.values(), map(plain, lines), loc="outside upper center", ncols=4)
    return figure


def pooled_features(model: Model, samples: References) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors of the first samples' pictures, and of their source texts (equation 4)."""
    check_suits(System(model, None), samples)
    if not samples.sources or len(samples.sources) < 3:
        raise TimtError(f"Features need three samples with source text; {samples.name} lacks them.")
    pictures = (decode(each["bytes"]) for each in islice(samples.column("source_image"), _SAMPLES))
    images = torch.cat([model.image_memory(batch).pooled() for batch in batches(pictures, BATCH)])
    both = images, model.text_memory(samples.sources[:_SAMPLES]).pooled()
    first, second = (torch.nn.functional.normalize(each).cpu().numpy() for each in both)
    return first, second


def _features(models: dict[str, Model], samples: References) -> Figure:
    figure, all_axes = panels(len(models), 4.4)
    for (name, model), axes in zip(models.items(), all_axes, strict=True):
        images, texts = pooled_features(model, samples)
        reducer = TSNE(perplexity=min(30, len(images)), metric="cosine", random_state=0)
        seen, read = np.split(reducer.fit_transform(np.concatenate([images, texts])), 2)
        axes.plot(*np.stack([seen, read]).transpose(2, 0, 1), color="0.8", lw=0.5, zorder=0)
        axes.scatter(
            read[:, 0],
            read[:, 1],
            s=26,
            marker="s",
            facecolors="none",
            edgecolors="C0",
            label="text",
        )
        axes.scatter(seen[:, 0], seen[:, 1], s=9, color="C3", label="picture")
        cosine = (images * texts).sum(1).mean()
        axes.set(
            title=f"{plain(name)}\nmean cosine within a pair: {cosine:.2f}", xticks=[], yticks=[]
        )
        axes.legend()
    return figure
