"""Scoring a model on its validation samples, as the benchmark would."""

from timt_baselines.config import Search
from timt_baselines.data.material import Material
from timt_baselines.model import Model
from timt_bench.metrics.registry import METRICS
from timt_bench.scoring import score
from timt_data.effects.encode import decode
from timt_data.errors import TimtError

_GREEDY = Search(beam=1, length_penalty=1)


class Validation:
    """A model that reads images is given the pictures alone."""

    def __init__(self, model: Model, material: Material) -> None:
        self._model, self._references = model, material.validation
        self.metric = "bleu" if model.config.translates else "cer"
        if not self._references.sources and not (model.config.sees and model.config.translates):
            raise TimtError(f"{material.name} lacks the source text that this model needs.")
        self.pictures: list[bytes] = []
        if model.config.sees:
            rows = material.validation_samples(["source_image"])
            self.pictures = [row["source_image"]["bytes"] for row in rows]

    def __call__(self) -> dict[str, float]:
        """BLEU where the model translates, and CER where it transcribes."""
        model, references = self._model, self._references
        if model.config.sees:
            rows = model.read(map(decode, self.pictures), _GREEDY)
            outputs = {field: [row[field] for row in rows] for field in rows[0]}
        else:
            outputs = {"translation": model.translate(references.sources or [], _GREEDY)}
        names = ["bleu", "cer"] if references.sources else ["bleu"]
        metrics = [name for name in names if METRICS[name].field in outputs]
        report = score(outputs, references, metrics=metrics, unchecked=True, workers=1)
        return {name: each.score for name, each in report.metrics.items()}
