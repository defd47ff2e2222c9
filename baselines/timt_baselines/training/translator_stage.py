"""The stage that every model has: from pictures or text to text."""

from pathlib import Path

from timt_baselines import checkpoint
from timt_baselines.config import Config
from timt_baselines.data.line_batches import LineBatches
from timt_baselines.data.material import extra_text
from timt_baselines.data.paraphrases import cached_paraphrases
from timt_baselines.description import Description
from timt_baselines.model import Model
from timt_baselines.objective import LineObjective, Objective
from timt_baselines.training.sizing import new_model
from timt_baselines.training.stage import Job, Lesson, Stage
from timt_baselines.training.validation import Validation
from timt_data.errors import TimtError


def check_extra_text(model: str, config: Config, corpus: list[str]) -> None:
    if corpus and not (config.translates and (config.loss.text or not config.encoder.shared)):
        raise TimtError(
            f"{model} does not learn from text alone. Drop --text, or --set loss.text=1."
        )


class TranslatorStage(Stage[Model]):
    described, folder = Description, ""
    config: Config

    def __init__(self, job: Job) -> None:
        config, material, self._job = job.config, job.material, job
        self.config = config.model_copy(update={"tokeniser": None, "generator": None})
        self._extra = extra = extra_text(job.corpus, material, job.progress) if job.corpus else None
        contrasted = "text_text" in config.loss.contrasts
        round_trip = contrasted and config.data.paraphrases == "round_trip"
        self._paraphrases = cached_paraphrases(material) if round_trip else None
        texts = [each.digest for each in (material.texts, extra, self._paraphrases) if each]
        origin = job.origin.model_copy(
            update={
                "data": job.origin.data + (f"; {len(extra):,} more of text alone" if extra else ""),
                "constrained": job.origin.constrained and not extra,
                "digest": " ".join([*texts, material.pictures_digest()]),
            }
        )
        eye = config.page.weights if config.page else ""
        self.origin = origin.helped_by(eye, config.decoder.weights)

    def new(self) -> Model:
        return new_model(self.config, self._job.material, self._extra, self.origin)

    def untrained(self, folder: Path) -> Model:
        return checkpoint.untrained_model(folder)

    def lesson(self, model: Model) -> Lesson:
        objective: type[Objective] = LineObjective
        batches: type = LineBatches
        if self.config.page:
            from timt_baselines.pages.batches import PageBatches
            from timt_baselines.pages.objective import PageObjective

            objective, batches = PageObjective, PageBatches
        material, validation = self._job.material, Validation(model, self._job.material)
        return Lesson(
            objective(model.network, model.config),
            batches(model, material, self._extra, self._paraphrases, self._job.part),
            validation,
            validation.metric,
        )
