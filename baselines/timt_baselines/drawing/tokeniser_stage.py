"""Training the tokeniser on both sides' pages."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from timt_baselines.config import Tokeniser
from timt_baselines.data.order import Order
from timt_baselines.data.steps import Steps
from timt_baselines.description import TokeniserDescription
from timt_baselines.drawing import tokeniser
from timt_baselines.drawing.pairs import SIDES, PagePairs
from timt_baselines.drawing.tokeniser import PageTokeniser, fitted_pages
from timt_baselines.drawing.tokeniser_losses import PageBatch, TokeniserObjective
from timt_baselines.model import BATCH
from timt_baselines.pages.pictures import scaled_size
from timt_baselines.training.stage import Job, Lesson, Stage
from timt_data.batches import batches
from timt_data.effects.encode import decode
from timt_data.render.ranges import PosterRecipe
from timt_data.render.recipe import as_recipe


class PairBatches(Steps[PageBatch]):
    def __init__(self, description: TokeniserDescription, job: Job) -> None:
        rows, seed, self._description = job.material.rows, job.origin.seed, description
        self._pairs = PagePairs(job.material, job.config.data, seed)
        size = description.config.train.batch
        # Pages of all lengths stay mixed, so that every code meets its patches soon.
        order = Order(rows, self._pairs.blocks, np.zeros_like(rows), size, seed)
        super().__init__(order, job.part)

    def batch(self, step: int) -> PageBatch:
        epoch, rows, _ = self._drawn(step)
        pages = [side.pixels for row in rows for side in self._pairs(row, epoch)]
        return PageBatch(
            torch.unflatten(fitted_pages(pages, self._description), 0, (-1, len(SIDES)))
        )


class TokeniserStage(Stage[PageTokeniser]):
    described, folder = TokeniserDescription, tokeniser.FOLDER
    config: Tokeniser

    def __init__(self, job: Job) -> None:
        assert job.config.tokeniser
        self._job, self.config = job, job.config.tokeniser
        self.origin = job.origin.helped_by(
            self.config.perceptual_weights * bool(self.config.perceptual)
        )

    def new(self) -> PageTokeniser:
        material, patch = self._job.material, self.config.patch
        page = scaled_size(material.recipe, 1, 1)
        height, width = scaled_size(material.recipe, self.config.size / max(page), patch)
        description = TokeniserDescription(
            origin=self.origin,
            pair=str(material.pair),
            config=self.config,
            page=page,
            grid=(height // patch, width // patch),
            color=isinstance(as_recipe(material.recipe), PosterRecipe),
        )
        return PageTokeniser(description)

    def untrained(self, folder: Path) -> PageTokeniser:
        return tokeniser.untrained_tokeniser(folder)

    def lesson(self, model: PageTokeniser) -> Lesson:
        rows = self._job.material.validation_samples([f"{side}_image" for side in SIDES])
        pages = [image["bytes"] for row in rows for image in row.values()]
        objective = TokeniserObjective(model.network, self.config)
        steps = PairBatches(model.description, self._job)
        return Lesson(objective, steps, partial(_validate, model, pages), "error")


@torch.no_grad()
def _validate(model: PageTokeniser, pages: list[bytes]) -> dict[str, float]:
    network, error, used = model.network.eval(), 0.0, set[int]()
    for batch in batches(map(decode, pages), BATCH):
        pixels = fitted_pages(batch, model.description).to(model.device)
        codes = network.codes(pixels)
        error += float(((network.pixels(codes).float() - pixels) / 255).square().mean()) * len(
            batch
        )
        used.update(codes.flatten().tolist())
    return {"error": error / len(pages), "use": len(used) / model.description.config.codes}
