"""The store of text-text positives: for each row of train, its source after a round trip."""

import json
from collections.abc import Sequence
from pathlib import Path

from timt_baselines.data.material import Material
from timt_baselines.data.texts import Texts
from timt_data.errors import TimtError
from timt_data.files import cache_folder, write_text


def paraphrases_path(material: Material) -> Path:
    """Named by the text, so that a task and a dataset of the same pairs share it."""
    return cache_folder() / "paraphrases" / f"{material.texts.digest}.jsonl"


def store_paraphrases(material: Material, paraphrases: Sequence[str]) -> Path:
    path = paraphrases_path(material)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, "".join(f"{json.dumps(text, ensure_ascii=False)}\n" for text in paraphrases))
    return path


def cached_paraphrases(material: Material) -> Texts:
    """As the sources of `Texts`."""
    data = f"--task {material.name}" if material.task else f"--dataset {material.validation.name}"
    remedy = f"Run `timt-baseline paraphrase {data}`, or --set data.paraphrases=word_dropout."
    try:
        with paraphrases_path(material).open("rb") as file:
            texts = Texts([json.loads(line)] for line in file)
    except (FileNotFoundError, ValueError):
        raise TimtError(f"The text-text loss needs round-trip paraphrases. {remedy}") from None
    if len(texts) != len(material.texts):
        raise TimtError(f"{paraphrases_path(material)} is cut short. {remedy}")
    return texts
