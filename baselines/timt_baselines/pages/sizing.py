"""What a new model of pages has from its data and from pretrained weights."""

from collections.abc import Sequence
from typing import Any

from timt_baselines.config import Config
from timt_baselines.data.material import Material
from timt_baselines.description import PageFacts
from timt_baselines.pages.pictures import scaled_size
from timt_baselines.pages.pretrained import decoder_of, eye_of
from timt_baselines.vocabulary import Vocabulary
from timt_data.errors import TimtError
from timt_data.render.renderer import as_text

_LARGEST = 2048
"""Pixels, of a side of the network's input."""


def page_facts(
    config: Config, material: Material, sources: Sequence[str]
) -> tuple[PageFacts, Vocabulary | None]:
    """With the vocabulary of a pretrained decoder."""
    page, recipe = config.page, material.recipe
    assert page
    eye = eye_of(page.weights) if page.weights else None
    decoder, vocabulary = (
        decoder_of(config.decoder.weights) if config.decoder.weights else (None, None)
    )
    own: dict[str, Any] = eye.config if eye else {"patch_size": page.patch, "depths": page.depths}
    if "depths" in own:
        scale = page.em / (sum(recipe["font"]["size"]) / 2) if page.em else 1
        height, width = scaled_size(recipe, scale, own["patch_size"] << len(own["depths"]) - 1)
    elif config.has_reader:
        raise TimtError("loss.reading and train.apart need a Swin encoder, and this is a ViT.")
    else:
        height = width = own["image_size"]
    if max(height, width) > _LARGEST:
        raise TimtError(
            f"Pages would be {width}×{height} pixels, and a model takes at most {_LARGEST} a "
            "side. Scale them down with --set page.em=16."
        )
    sampled = [as_text(text, material.pair.source) for text in sources[:: len(sources) // 99 + 1]]
    backwards = sum(text.right_to_left for text in sampled) > len(sampled) / 2
    mirrored = backwards and bool(config.loss.reading)
    facts = PageFacts(
        height=height, width=width, mirrored=mirrored, recipe=recipe, eye=eye, decoder=decoder
    )
    return facts, vocabulary
