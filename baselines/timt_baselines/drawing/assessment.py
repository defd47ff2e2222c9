"""Scoring drawn pages against the reference pages: UMTIT's Tables 5 and 6."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from timt_baselines import checkpoint
from timt_baselines.drawing import generator, tokeniser
from timt_baselines.drawing.figures import codebook_figure, sheet_figure
from timt_baselines.drawing.hub_tokeniser import HubTokeniser
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.model import BATCH
from timt_baselines.prediction import check_suits
from timt_baselines.systems import System
from timt_bench.metrics.counted import NotMeasurableError
from timt_bench.metrics.features import NETWORKS
from timt_bench.metrics.frechet import distance
from timt_bench.metrics.images import at_size_of, ssim
from timt_bench.references import References
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.effects.encode import decode
from timt_data.errors import TimtError, suggest
from timt_data.files import StrPath, new_folder
from timt_data.ocr.error_rates import legibility
from timt_data.ocr.readers import MOST_READERS, reader_for
from timt_data.progress import Progress, no_progress
from timt_data.workers import Workers

SCORES, CODEBOOK, SHEET = "scores.json", "codebook.png", "pages.png"
MOST_PAGES = 2000
REFERENCE, RECONSTRUCTED = "Reference", "Reconstructed"
GENERATED, TRANSLATED = "Generated from the reference", "Generated from the translation"
RENDERED = "Rendered from the translation"


class PageScores(NamedTuple):
    name: str
    cer: float
    """Of what OCR reads, against the text that the page was to show."""
    unreadable: float
    ssim: float
    distance: float


class Assessment(NamedTuple):
    pages: int
    codes: int
    used: int
    """Of the codes, by both sides' pages."""
    distance: str
    """Which Fréchet distance."""
    rows: list[PageScores]


class _Reconstructing(Protocol):
    @property
    def codebook(self) -> Tensor: ...

    def reconstruct(self, pages: Sequence[Pixels]) -> tuple[list[Pixels], Tensor]: ...


def score_pages(
    run: StrPath,
    references: References,
    out: StrPath,
    *,
    limit: int = 200,
    frechet: str = "fd_dinov2",
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Assessment:
    """Of the first `limit` samples, with whatever stages the run has. `run` may also be a VQGAN of
    `diffusers`. Writes the scores, a plot of the codebook, and a sheet of pages."""
    _check(references, limit, frechet)
    sources, targets = (
        [decode(image["bytes"]) for image in islice(references.column(f"{side}_image"), limit)]
        for side in ("source", "target")
    )
    texts, home = references.targets[0][:limit], checkpoint.located_run(run)
    ours = (home / checkpoint.VOCABULARY).exists()
    if ours and not (home / tokeniser.FOLDER).is_dir():
        raise TimtError(f"{run} has no tokeniser. Train one: `train umtit --stage tokeniser`.")
    coder = tokeniser.load_tokeniser(home) if ours else HubTokeniser(str(run))
    with new_folder(out) as folder:
        reconstructed, counts = _reconstructed(coder, sources, targets, progress)
        drawn = {REFERENCE: (texts, targets), RECONSTRUCTED: (texts, reconstructed)}
        drawn |= _drawn(home, references, sources, texts) if ours else {}
        with Workers(references.pair.sides[1], workers, MOST_READERS) as pool:
            judge = _Judge(targets, frechet, pool, progress)
            judged = {name: judge(name, *own) for name, own in drawn.items()}
        rows = [scores for scores, _ in judged.values()]
        done = Assessment(len(texts), len(counts), int(counts.count_nonzero()), frechet, rows)
        table = done._asdict() | {"rows": [row._asdict() for row in rows]}
        (folder / SCORES).write_text(json.dumps(table, indent=2), encoding="utf-8")
        codebook_figure(coder.codebook, counts).savefig(folder / CODEBOOK, dpi=110)
        columns = {"Source": sources} | {name: pages for name, (_, pages) in drawn.items()}
        errors = np.max([own for _, own in judged.values()], axis=0).tolist()
        sheet_figure(columns, errors).savefig(folder / SHEET, dpi=100)
    return done


def _check(references: References, limit: int, frechet: str) -> None:
    if not references.has_target_images:
        raise TimtError(f"{references.name} holds single lines, and this scores pages.")
    if not 2 <= min(limit, len(references.ids)) <= MOST_PAGES:
        raise TimtError(f"This scores from 2 to {MOST_PAGES:,} pages. Change --limit or the split.")
    if frechet not in NETWORKS:
        raise TimtError(f"There is no distance {frechet!r}. {suggest(frechet, NETWORKS)}")


def _reconstructed(
    coder: _Reconstructing, sources: list[Pixels], targets: list[Pixels], progress: Progress
) -> tuple[list[Pixels], Tensor]:
    """The targets, and how often each code is used."""
    pages, counts = list[Pixels](), torch.zeros(len(coder.codebook), dtype=torch.long)
    for batch in batches([*sources, *targets], BATCH):
        progress("Tokenising", len(pages), 2 * len(targets))
        drawn, codes = coder.reconstruct(batch)
        pages += drawn
        counts += codes.flatten().cpu().bincount(minlength=len(counts))
    return pages[len(sources) :], counts


def _drawn(
    run: Path, references: References, sources: list[Pixels], texts: list[str]
) -> Iterator[tuple[str, tuple[list[str], list[Pixels]]]]:
    """Each further way to a page, with the texts that it was given."""
    if not (generating := generator.load_generating(run)):
        return
    yield GENERATED, (texts, generating.draw(texts))
    if (run / checkpoint.WEIGHTS).exists():
        system = System(checkpoint.load_model(run), None)
        check_suits(system, references)
        own = [output["translation"] for output in system.read(sources)]
        yield TRANSLATED, (own, generating.draw(own))
        yield RENDERED, (own, Rendering(system.page_recipe, references.pair.sides[1]).draw(own))


class _Judge:
    def __init__(
        self, wanted: list[Pixels], frechet: str, pool: Workers[str], progress: Progress
    ) -> None:
        try:
            self._network = NETWORKS[frechet]()[0]
        except NotMeasurableError as reason:
            raise TimtError(f"{frechet} cannot be computed: {reason}") from None
        self._wanted, self._pool, self._progress = wanted, pool, progress
        self._wanted_features = self._features(wanted)

    def __call__(
        self, name: str, texts: list[str], pages: list[Pixels]
    ) -> tuple[PageScores, list[float]]:
        """With each page's own CER."""
        measured: list[tuple[str, float]] = []
        for each in self._pool.map(_measure, zip(pages, self._wanted, strict=True)):
            measured.append(each)
            self._progress(f"Reading: {name.lower()}", len(measured), len(pages))
        readings, similarities = zip(*measured, strict=True)
        labels = [text or "?" for text in texts]  # a page with nothing to show is all wrong
        unreadable, cer = legibility(labels, readings)
        features = self._wanted_features if pages is self._wanted else self._features(pages)
        apart = distance(features, self._wanted_features)
        errors = [legibility([a], [b]).cer for a, b in zip(labels, readings, strict=True)]
        return PageScores(name, cer, unreadable, float(np.mean(similarities)), apart), errors

    def _features(self, pages: list[Pixels]) -> np.ndarray:
        sized = map(at_size_of, pages, self._wanted)
        return np.concatenate(list(map(self._network, batches(sized, 16))))


def _measure(lang: str, pair: tuple[Pixels, Pixels]) -> tuple[str, float]:
    page = at_size_of(*pair)
    return reader_for(lang).read_page(page), ssim(page, pair[1])
