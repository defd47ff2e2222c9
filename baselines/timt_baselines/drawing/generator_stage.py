"""Training the generator on the codes of the target pages."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.checkpoint import read_description
from timt_baselines.config import Generator
from timt_baselines.cross_entropy import cross_entropy
from timt_baselines.data.material import Material
from timt_baselines.data.order import Order
from timt_baselines.data.steps import Steps
from timt_baselines.data.stored import Shown, columns_of
from timt_baselines.description import GeneratorDescription, TokeniserDescription
from timt_baselines.drawing import generator
from timt_baselines.drawing.coded_pages import CodeBatch, CodedPages
from timt_baselines.drawing.generator import PageGenerator
from timt_baselines.drawing.painter import Painter
from timt_baselines.drawing.pairs import PagePairs
from timt_baselines.drawing.tokeniser import FOLDER, load_tokeniser
from timt_baselines.losses import weighted
from timt_baselines.model import BATCH
from timt_baselines.pages.letters import letter_widths
from timt_baselines.training.stage import Job, Lesson, Stage
from timt_baselines.vocabulary import PAD, Vocabulary
from timt_bench.references import digest
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.version import __version__

_WORDS = 32_000
"""Pieces, which makes all but the rarest words whole."""


class GeneratorObjective(nn.Module):
    def __init__(self, network: Painter, config: Generator) -> None:
        super().__init__()
        self.network, self.config = network, config

    def forward(self, batch: CodeBatch, apart: bool = False) -> tuple[Tensor, dict[str, Tensor]]:
        network, (units, tokens, pointers) = self.network, batch
        memory, windows = network.read(units)
        inputs = network.inputs(tokens, pointers, windows, 0, tokens.shape[1])
        states = network.decoder(inputs, memory)
        terms = {"codes": cross_entropy(states, network.embedding.weight, tokens, 0)}
        if network.pointer:
            moves = network.moves(pointers).masked_fill(tokens[:, 1:] == PAD, -100)
            logits = network.pointer.head(states[:, :-1]).flatten(0, 1)
            terms["pointer"] = functional.cross_entropy(logits.float(), moves.flatten())
        return weighted(terms, {"codes": 1, "pointer": self.config.pointer})


class CodeBatches(Steps[CodeBatch]):
    def __init__(self, model: PageGenerator, coded: CodedPages, job: Job) -> None:
        self._coded, self._vocabulary = coded, model.vocabulary
        self._texts, self._rows = job.material.texts, job.material.rows
        pages, size = np.arange(len(self._rows)), model.description.config.train.batch
        lengths = coded.starts.diff().numpy()
        super().__init__(Order(pages, pages, lengths, size, job.origin.seed), job.part)

    def batch(self, step: int) -> CodeBatch:
        pages = self._drawn(step)[1]
        texts = self._texts.take(self._rows[pages].tolist())[1]
        return self._coded.batch(pages, texts, self._vocabulary)


class GeneratorStage(Stage[PageGenerator]):
    described, folder = GeneratorDescription, generator.FOLDER
    config: Generator

    def __init__(self, job: Job) -> None:
        assert job.config.generator
        self._job, self.config = job, job.config.generator
        home = job.folder / FOLDER
        if not (home.is_dir() and read_description(home, TokeniserDescription).outcome):
            raise TimtError(f"{job.folder} has no trained tokeniser. First run --stage tokeniser.")
        self._tokeniser = load_tokeniser(job.folder)
        self._hash = generator.tokeniser_hash(job.folder)
        self.origin = job.origin.model_copy(update={"digest": f"{job.origin.digest} {self._hash}"})

    def new(self) -> PageGenerator:
        material, theirs = self._job.material, self._tokeniser.description
        description = GeneratorDescription(
            origin=self.origin,
            pair=str(material.pair),
            config=self.config,
            grid=theirs.grid,
            codes=theirs.config.codes,
            trim=theirs.config.trim,
            tokeniser=self._hash,
        )
        targets = material.texts.take(material.rows.tolist())[1]
        pieces = _WORDS if self.config.units == "words" else 0
        return PageGenerator(description, Vocabulary.learn(targets, pieces))

    def untrained(self, folder: Path) -> PageGenerator:
        model = generator.untrained_generator(folder)
        model.network.take_codebook(self._tokeniser.codebook.cpu())
        return model

    def lesson(self, model: PageGenerator) -> Lesson:
        job, material = self._job, self._job.material
        pairs = PagePairs(material, job.config.data, job.origin.seed)
        widths = letter_widths(pairs(row)[1] for row in material.rows.tolist())

        def pages() -> Iterator[tuple[str, Shown]]:
            for done, row in enumerate(material.rows.tolist(), 1):
                job.progress("Tokenising pages", done, len(material.rows))
                yield material.texts.take([row])[1][0], pairs(row)[1]

        about = self.origin.digest, job.origin.seed, job.config.data.model_dump(), __version__
        coded = CodedPages.cached(digest(about), pages(), self._tokeniser, widths)
        held = CodedPages.of(_validation_pages(material), self._tokeniser, widths)
        objective = GeneratorObjective(model.network, self.config)
        validate = partial(_validate, model, objective, held, material.validation.targets[0])
        return Lesson(objective, CodeBatches(model, coded, job), validate, "surprise")


def _validation_pages(material: Material) -> Iterator[tuple[str, Shown]]:
    rows = material.validation_samples(["target_text", *columns_of(["target"])])
    return ((row["target_text"], Shown.of_row(row, "target")) for row in rows)


@torch.no_grad()
def _validate(
    model: PageGenerator, objective: GeneratorObjective, coded: CodedPages, texts: list[str]
) -> dict[str, float]:
    model.network.eval()
    total = count = 0.0
    for pages in batches(coded.starts.diff().argsort().tolist(), BATCH):
        batch = coded.batch(pages, [texts[page] for page in pages], model.vocabulary)
        terms = objective(CodeBatch._make(each.to(model.device) for each in batch))[1]
        tokens = int((batch.tokens != PAD).sum())
        total, count = total + tokens * float(terms["codes"]), count + tokens
    return {"surprise": total / count}
