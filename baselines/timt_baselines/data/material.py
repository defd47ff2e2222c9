"""The text of a task or a dataset, divided into what is learnt and what it is validated on."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from timt_baselines.config import Config
from timt_baselines.data.texts import Texts
from timt_baselines.given_data import check_one
from timt_bench.building import cached_build
from timt_bench.material import task_corpus, task_renderer
from timt_bench.references import References, digest
from timt_bench.task import Task, load_task
from timt_data.corpus.corpus import Corpus, Pairs
from timt_data.corpus.resolve import open_corpus
from timt_data.corpus.rules import TextRules
from timt_data.dataset.choice import ChosenPair, chosen
from timt_data.dataset.job import TextJob, drawing_job
from timt_data.dataset.manifest import read_manifest
from timt_data.dataset.read import read_rows
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath
from timt_data.labels import text_hash
from timt_data.languages import LanguagePair, parse_pair
from timt_data.progress import Progress

_log = logging.getLogger(__name__)

MAX_TEXT = 400
"""Characters a side, of the extra parallel text."""


@dataclass(frozen=True)
class Material:
    name: str
    pair: LanguagePair
    recipe: dict[str, Any]
    texts: Texts
    """Every row of train, in the dataset's order."""
    rows: np.ndarray
    """Those that are learnt from."""
    validation: References
    validation_rows: list[int]
    """Where its samples stand in their split."""
    evaluation: list[References]
    task: Task | None
    folder: Path | None
    """The dataset with the train split's pictures, if those are used."""

    def validation_samples(self, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        wanted, given = set(self.validation_rows), self.validation
        rows = enumerate(read_rows(given.folder, given.split, columns))
        return (row for number, row in rows if number in wanted)

    def pictures_digest(self) -> str:
        """Of the stored pictures, or else of the recipe that draws them."""
        shards = (
            [shard.sha256 for shard in read_manifest(self.folder).shards] if self.folder else []
        )
        return digest([shards, self.recipe])[:32]

    @property
    def rules(self) -> TextRules:
        return TextRules.model_validate(self.recipe.get("text", {}))


def load_material(
    task: str | None, dataset: StrPath | None, config: Config, progress: Progress
) -> Material:
    check_one(task, dataset)
    if task:
        material = _of_task(load_task(task), config, progress)
    else:
        material = _of_dataset(Path(dataset or "").expanduser(), config)
    return _reversed(material) if config.data.reverse else material


def _of_task(task: Task, config: Config, progress: Progress) -> Material:
    corpus, pair = task_corpus(task, train=True), parse_pair(task.pair)
    _check_suits(task.name, task.recipe, pair, config)
    folder = None
    if config.sees and config.data.images == "stored":
        folder = cached_build(task, True, progress)
        texts = _stored_texts(folder, pair)
    else:
        job = drawing_job(corpus, task.pair, task_renderer(task), 1, task.limit)
        texts = _chosen_texts(corpus, job, progress)
    evaluation = {split: References.of_task(task.name, split) for split in task.pins}
    rows, validation, places = _divided(texts, evaluation["validation"], config)
    splits = list(evaluation.values())
    return Material(
        task.name, pair, task.recipe, texts, rows, validation, places, splits, task, folder
    )


def _of_dataset(folder: Path, config: Config) -> Material:
    manifest = read_manifest(folder)
    splits = [split for split, counts in manifest.counts.items() if counts.rows]
    if "train" not in splits:
        raise TimtError(f"{folder} has no train split, only {' and '.join(splits)}.")
    pair, recipe = parse_pair(manifest.settings.pair), manifest.settings.recipe
    _check_suits(str(folder), recipe, pair, config)
    texts = _stored_texts(folder, pair)
    evaluation = {s: References.of_dataset(folder, s) for s in splits if s != "train"}
    given = evaluation.get("validation") or References.of_dataset(folder, "train")
    rows, validation, places = _divided(texts, given, config)
    stored = None if config.data.images == "fresh" else folder
    name, others = folder.resolve().name, list(evaluation.values())
    return Material(name, pair, recipe, texts, rows, validation, places, others, None, stored)


def _check_suits(name: str, recipe: dict[str, Any], pair: LanguagePair, config: Config) -> None:
    if config.sees_lines and recipe["kind"] != "lines":
        raise TimtError(f"{name} holds pages, and this model reads single lines. Train umtit.")
    if config.page and recipe["kind"] != "pages":
        raise TimtError(f"{name} holds single lines, and this model reads pages. Train metimt.")
    if config.translates and not pair.target:
        raise TimtError(f"{name} has no translations. Train a recogniser, such as ocr-ctc.")


def _stored_texts(folder: Path, pair: LanguagePair) -> Texts:
    rows = read_rows(folder, "train", ["source_text", "target_text"][: len(pair.sides)])
    return Texts([text or "" for text in row.values()] for row in rows)


def _chosen_texts(corpus: Corpus, job: TextJob, progress: Progress) -> Texts:
    with chosen(corpus, job, None, progress) as choice:
        return Texts(ChosenPair.parse(row).labels for row in choice.rows("train"))


def _divided(
    texts: Texts, given: References, config: Config
) -> tuple[np.ndarray, References, list[int]]:
    """The rows to learn from, and at most `data.validation` samples of `given` with their places.

    If `given` is train itself, a twentieth of its sentences are set aside.
    """
    rows, places = np.arange(len(texts)), np.arange(len(given.ids))
    if given.split == "train":
        hashes = np.fromiter((text_hash(source or target) for source, target in texts), np.uint64)
        sentences = np.unique(hashes)
        if len(sentences) < 2:
            raise TimtError(f"{given.name} has one sentence only. Training needs more.")
        aside = np.isin(hashes, sentences[: min(config.data.validation, len(sentences) // 20 + 1)])
        rows, places = rows[~aside], rows[aside]
        _log.info("There is no validation split, so %d rows of train serve as one.", len(places))
    count = min(len(places), config.data.validation)
    kept: list[int] = places[np.linspace(0, len(places) - 1, count).astype(int)].tolist()
    ids, sources, *targets = (
        column and [column[place] for place in kept]
        for column in (given.ids, given.sources or [], *given.targets)
    )
    return rows, replace(given, ids=ids, sources=sources or None, targets=targets), kept


def _reversed(material: Material) -> Material:
    source, target = material.pair
    assert target
    pair = LanguagePair(target, source)

    def turned(side: References) -> References:
        return replace(side, pair=pair, sources=side.targets[0], targets=[side.sources or []])

    return replace(
        material,
        pair=pair,
        texts=Texts(each[::-1] for each in material.texts),
        validation=turned(material.validation),
        evaluation=list(map(turned, material.evaluation)),
    )


def extra_text(source: Corpus | Paths, material: Material, progress: Progress) -> Texts:
    """A corpus's train split, less every pair with a sentence of validation or test."""
    corpus = open_corpus(source, str(material.pair), split="train")
    judged = [*material.evaluation, material.validation]
    pairs = [zip(r.sources or r.targets[0], r.targets[0], strict=True) for r in judged]
    held_back: dict[str, Pairs] = {
        "test": chain(*pairs),
        "validation": chain(*corpus.held_back.values()),
    }
    limits = {"max_length": {"other": MAX_TEXT}, "remove_overlap": True, "sample": 0}
    limits |= {"check_language": False, "min_word_count": 0}
    job = TextJob(material.pair, material.rules.model_copy(update=limits), 0, None, {}, 1)
    with chosen(replace(corpus, held_back=held_back), job, None, progress) as choice:
        dropped = ", ".join(f"{count:,} {kind}" for kind, count in choice.rejections.items())
        _log.info(
            "--text: %s pairs kept; rejected: %s.",
            f"{choice.counts['train'].kept:,}",
            dropped or "none",
        )
        return Texts(ChosenPair.parse(row).labels for row in choice.rows("train"))
