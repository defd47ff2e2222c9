"""Text-text positives: each source sentence translated into the target language and back."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from timt_baselines.data.material import load_material
from timt_baselines.data.paraphrases import paraphrases_path, store_paraphrases
from timt_baselines.presets import load_config
from timt_baselines.system_names import load_translator
from timt_baselines.systems import System
from timt_baselines.training.run import train
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.files import StrPath
from timt_data.labels import clean_label, text_hash
from timt_data.languages import LanguagePair
from timt_data.progress import Progress, no_progress

_log = logging.getLogger(__name__)

_CHUNK = 1024


class RoundTrip(NamedTuple):
    path: Path
    sentences: int
    changed: int


def paraphrase(
    *,
    task: str | None = None,
    dataset: StrPath | None = None,
    through: Sequence[StrPath] = (),
    preset: str = "cpu",
    minutes: float | None = 5,
    progress: Progress = no_progress,
) -> RoundTrip:
    """Store the paraphrases that `data.paraphrases = "round_trip"` trains with.

    `through` is a translator for each direction: runs, or `transformers` models. Without it, two
    `text` models of that preset are trained first, for `minutes` each.
    """
    material = load_material(task, dataset, load_config("text", preset), progress)
    source, target = material.pair
    assert target
    if not through:
        stem = f"{paraphrases_path(material).with_suffix('')}-{text_hash(f'{preset} {minutes}'):x}"
        through = f"{stem}-there", f"{stem}-back"
        for out, reverse in zip(through, (False, True), strict=True):
            _log.info("Training a translator into %s.", source if reverse else target)
            train(
                "text",
                out,
                preset=preset,
                task=task,
                dataset=dataset,
                minutes=minutes,
                overrides={"data.reverse": reverse, "train.checkpoints": 2, "train.averaged": 1},
                progress=progress,
            )
    if len(through) != 2:
        raise TimtError("--through takes two translators: into the target language, and back.")
    there, back = map(_translator, through, (material.pair, LanguagePair(target, source)))
    sources = [text for text, _ in material.texts]
    distinct = sorted(set(sources), key=lambda text: (len(text), text))
    found: dict[str, str] = {}
    for chunk in batches(distinct, _CHUNK):
        progress("Translating there and back", len(found), len(distinct))
        returned = map(clean_label, _translated(back, _translated(there, chunk)))
        found |= {text: new or text for text, new in zip(chunk, returned, strict=True)}
    path = store_paraphrases(material, [found[text] for text in sources])
    return RoundTrip(path, len(sources), sum(found[text] != text for text in sources))


def _translator(name: StrPath, pair: LanguagePair) -> System:
    system = System(None, load_translator(name, pair))
    if not system.suits(pair):
        raise TimtError(f"{name} does not translate text from {pair.source} to {pair.target}.")
    return system


def _translated(system: System, texts: Sequence[str]) -> list[str]:
    return [output["translation"] for output in system.translate(texts)]
