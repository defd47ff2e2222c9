"""The parts that come from `transformers`: built from our settings or from a pretrained one's."""

from typing import Any

import torch
import transformers
from torch import nn

from timt_baselines.config import Page, Stack
from timt_baselines.description import POSITIONS, Pretrained
from timt_baselines.networks.transformer import sinusoids

EYES, DECODERS = ("swin", "vit"), ("bart", "mbart", "trocr")
_HEAD = 32
"""The width of each of Swin's heads."""


def _options() -> dict[str, Any]:
    # In bfloat16 on a CPU, the fused kernel's backward pass is several times slower.
    return {"attn_implementation": None if torch.cuda.is_available() else "eager"}


def _stored(part: Pretrained, kinds: tuple[str, ...]) -> Any:
    """A checkpoint is a stranger's file, and some keys of a configuration name code to fetch."""
    if part.config.get("model_type") not in kinds:
        raise ValueError(f"its part is none of {', '.join(kinds)}")
    kind = transformers.CONFIG_MAPPING[part.config["model_type"]]
    own = kind().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
    return kind(**{key: value for key, value in part.config.items() if key in own})


def eye_body(page: Page, pretrained: Pretrained | None) -> Any:
    if pretrained:
        config = _stored(pretrained, EYES)
    else:
        config = transformers.SwinConfig(
            num_channels=3 if page.color else 1,
            patch_size=page.patch,
            embed_dim=page.width,
            depths=list(page.depths),
            num_heads=[page.width // _HEAD << stage for stage in range(len(page.depths))],
            window_size=page.window,
            drop_path_rate=0.0,
        )
    return transformers.AutoModel.from_config(config, add_pooling_layer=False, **_options())


def stride_of(body: Any) -> int:
    """The side of one of its last cells, in pixels."""
    stages = len(getattr(body.config, "depths", [0]))
    return int(body.config.patch_size) << (stages - 1)


def decoder_body(stack: Stack, pretrained: Pretrained | None) -> Any:
    """Without its table of tokens or its dropout. From scratch it is pre-norm, as in Donut."""
    if pretrained:
        config = _stored(pretrained, DECODERS)
    else:
        config = transformers.MBartConfig(
            d_model=stack.width,
            decoder_layers=stack.layers,
            decoder_attention_heads=stack.heads,
            decoder_ffn_dim=stack.feed_forward,
            activation_function="relu",
            max_position_embeddings=POSITIONS,
            init_std=(3 * stack.width) ** -0.5,
            scale_embedding=True,
        )
    config.update({"vocab_size": 3, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2})
    config.update({"dropout": 0.0, "attention_dropout": 0.0, "activation_dropout": 0.0})
    body = transformers.AutoModelForCausalLM.from_config(config, **_options()).model.decoder
    del body.embed_tokens
    if not pretrained:  # those of the encoder, so that copying needs no table of its own
        places = torch.arange(POSITIONS + 2) - 2
        body.embed_positions.weight = nn.Parameter(sinusoids(places, stack.width), False)
    return body
