"""Starting from the weights that `page.weights` and `decoder.weights` name."""

import json
from functools import cache
from typing import Any

import torch
import transformers

from timt_baselines.config import Config
from timt_baselines.description import Pretrained
from timt_baselines.hub import loading, pretrained_folder
from timt_baselines.pages.library import DECODERS, EYES
from timt_baselines.pages.network import PageNetwork
from timt_baselines.vocabulary import BOS, EOS, UNK, Vocabulary
from timt_data.errors import TimtError

_SAFE = {"trust_remote_code": False}


def _part(name: str, side: str, kinds: tuple[str, ...]) -> dict[str, Any]:
    """The configuration of a model, or of one side of a model like TrOCR or Donut."""
    with loading(name):
        whole = transformers.AutoConfig.from_pretrained(pretrained_folder(name), **_SAFE)
    part = getattr(whole, side) if whole.model_type == "vision-encoder-decoder" else whole
    if part.model_type not in kinds:
        raise TimtError(f"{name} is a {part.model_type} model. Give one of: {', '.join(kinds)}.")
    return dict(json.loads(part.to_json_string(use_diff=False)))


def eye_of(name: str) -> Pretrained:
    config = _part(name, "encoder", EYES)
    with loading(name):
        pixels = json.loads((pretrained_folder(name) / "preprocessor_config.json").read_bytes())
    return Pretrained(config=config, mean=pixels["image_mean"], deviation=pixels["image_std"])


def decoder_of(name: str) -> tuple[Pretrained, Vocabulary]:
    config = _part(name, "decoder", DECODERS)
    if not config.get("use_learned_position_embeddings", True):
        raise TimtError(f"{name} has no learnt positions. Give one that has, like trocr-base.")
    with loading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(pretrained_folder(name), **_SAFE)
    definition = json.loads(tokenizer.backend_tokenizer.to_str())
    definition |= dict.fromkeys(("post_processor", "padding", "truncation"))
    return Pretrained(config=config), Vocabulary(json.dumps(definition))


@torch.no_grad()
def load_pretrained(network: PageNetwork, config: Config) -> None:
    assert config.page
    whole = cache(_whole)
    if name := config.page.weights:
        with loading(name):
            model = whole(name)
            _copy(model.encoder if model.config.is_encoder_decoder else model, network.eye.body)
    if name := config.decoder.weights:
        with loading(name):
            model = whole(name)
            body = model.decoder.model.decoder if hasattr(model.decoder, "model") else model.decoder
            _copy(body, network.decoder.body)
        theirs, ours = body.embed_tokens.weight, network.embedding.weight
        count = min(len(theirs), len(ours) - UNK)
        ours.normal_(0, float(theirs.std()))
        ours[UNK : UNK + count] = theirs[:count]
        # Its own start and end move to our ids, and leave no rival behind.
        start, end = body.config.decoder_start_token_id, body.config.eos_token_id
        ours[:UNK], ours[UNK + end] = 0, 0
        ours[BOS], ours[EOS] = theirs[end if start is None else start], theirs[end]


def _whole(name: str) -> Any:
    folder = pretrained_folder(name)
    kind = transformers.AutoConfig.from_pretrained(folder, **_SAFE).model_type
    paired = kind == "vision-encoder-decoder"
    loader = transformers.VisionEncoderDecoderModel if paired else transformers.AutoModel
    return loader.from_pretrained(folder, use_safetensors=True, **_SAFE)


def _copy(theirs: Any, ours: Any) -> None:
    weights = theirs.state_dict()
    ours.load_state_dict({name: weights[name] for name in ours.state_dict()})
