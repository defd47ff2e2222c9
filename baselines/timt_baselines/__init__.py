"""Reference models for text image machine translation.

The public names load on first use, so that importing the package costs nothing.
"""

from typing import TYPE_CHECKING

from timt_data.lazy import lazy_names

if TYPE_CHECKING:
    from timt_baselines.checkpoint import load_model as load_model
    from timt_baselines.drawing.assessment import score_pages as score_pages
    from timt_baselines.experiments.plan import load_experiment as load_experiment
    from timt_baselines.experiments.runner import run_experiment as run_experiment
    from timt_baselines.own_images import translate_images as translate_images
    from timt_baselines.plots import plot_runs as plot_runs
    from timt_baselines.prediction import predict as predict
    from timt_baselines.presets import load_config as load_config
    from timt_baselines.round_trip import paraphrase as paraphrase
    from timt_baselines.system_names import load_system as load_system
    from timt_baselines.training.run import train as train

_HOMES = {
    "load_config": "presets",
    "load_experiment": "experiments.plan",
    "load_model": "checkpoint",
    "load_system": "system_names",
    "paraphrase": "round_trip",
    "plot_runs": "plots",
    "predict": "prediction",
    "run_experiment": "experiments.runner",
    "score_pages": "drawing.assessment",
    "train": "training.run",
    "translate_images": "own_images",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
