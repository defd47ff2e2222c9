"""A new model, with the vocabulary and the sizes that its training text calls for."""

import heapq
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

import numpy as np

from timt_baselines import tags
from timt_baselines.checkpoint import model_class
from timt_baselines.config import MAX_WIDTH, Config, Image
from timt_baselines.data.material import Material
from timt_baselines.data.texts import Texts
from timt_baselines.description import Description, Origin
from timt_baselines.model import Model
from timt_baselines.networks.backbones import fewest_frames
from timt_baselines.vocabulary import Vocabulary
from timt_data.errors import TimtError

MAX_CHARACTERS = 2000
_SAMPLED = 1_000_000
_DOUBLED = re.compile(r"(.)(?=\1)")
_SLACK = 1.05
"""Slots to spare, since letters of a label are not evenly spaced."""


def new_model(config: Config, material: Material, extra: Texts | None, origin: Origin) -> Model:
    sources, targets = material.texts.take(material.rows.tolist())
    needs_sources = (
        config.embeds_sources or config.loss.contrasts or config.decoder.output != "translation"
    )
    if needs_sources and not all(sources):
        raise TimtError(f"Some rows of {material.name} lack the source text that this model needs.")
    if (length := max(map(len, chain(sources, targets)))) > MAX_CHARACTERS:
        raise TimtError(
            f"{material.name} has a text of {length:,} characters, and a model takes at most "
            f"{MAX_CHARACTERS:,}. Render it with --set text.max_length.other={MAX_CHARACTERS}."
        )
    sides = [sources] * bool(needs_sources) + [targets] * config.translates
    if extra:
        sides += extra.take(range(0, len(extra), len(extra) // _SAMPLED + 1))
    facts = vocabulary = None
    if config.page:
        from timt_baselines.pages.sizing import page_facts

        facts, vocabulary = page_facts(config, material, sources)
    vocabulary = vocabulary or Vocabulary.learn(list(chain(*sides)), config.data.pieces)
    longest = _most_tokens(config, vocabulary, sources, targets)
    if facts and longest > facts.most_tokens:
        raise TimtError(
            f"{material.name} has a text of {longest:,} tokens, and this decoder takes "
            f"{facts.most_tokens:,}. Render it with a lower --set text.max_length.other."
        )
    longest, slots = longest * 3 // 2 + 4, 1
    if config.sees_lines:
        image = config.image.model_copy(update={"width": _width(config.image, sources, targets)})
        config = config.model_copy(update={"image": image})
        # CTC needs a slot for each letter, and one more between equal ones.
        needed = max(len(text) + len(_DOUBLED.findall(text)) for text in sources)
        slots = max(1, int(np.ceil(_SLACK * needed / fewest_frames(image.width))))
    description = Description(
        origin=origin,
        pair=str(material.pair),
        config=config,
        rules=material.rules,
        slots=slots,
        longest=min(longest, facts.most_tokens) if facts else longest,
        page=facts,
    )
    return model_class(description)(description, vocabulary, Vocabulary.learn(sources, 0))


def _most_tokens(
    config: Config, vocabulary: Vocabulary, sources: Sequence[str], targets: Sequence[str]
) -> int:
    output = config.decoder.output

    def characters(pair: tuple[str, str]) -> int:
        return len(pair[0]) * (output != "translation") + len(pair[1]) * config.translates

    pairs = heapq.nlargest(200, zip(sources, targets, strict=True), characters)
    return max(len(tags.written(*pair, output, vocabulary)) for pair in pairs)


def _width(image: Image, sources: Sequence[str], targets: Sequence[str]) -> int:
    if image.width:
        return image.width
    narrow, wide = image.character_width
    step = len(sources) // 20_000 + 1
    widths = [
        sum(wide if unicodedata.east_asian_width(char) in "WF" else narrow for char in s or t)
        for s, t in zip(sources[::step], targets[::step], strict=True)
    ]
    return int(np.clip(32 * np.ceil(np.percentile(widths, 99) / 32 - 1e-6), 32, MAX_WIDTH))
