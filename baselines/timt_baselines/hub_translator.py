"""A translation model of the `transformers` library."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import icu
import torch

from timt_baselines.cpu_linear import use_onednn
from timt_baselines.devices import best_device
from timt_baselines.hub import HUB, loading, on_hub
from timt_baselines.length_batches import by_length
from timt_data.errors import TimtError
from timt_data.languages import LanguagePair, language, language_name

_KINDS = "marian", "fsmt", "t5", "m2m_100", "mbart"
_BATCH, _BEAM, _LONGEST = 32, 4, 512
_STANDARD = {"ar": "arb", "zh": "cmn", "fa": "pes", "sw": "swh", "ms": "zsm"}
"""Models name some languages by their standard form."""


def default_translator(pair: LanguagePair) -> str:
    """OPUS-MT: openly licensed, small enough for a CPU, and made for translating."""
    source, target = (language(code).base for code in pair.sides)
    return f"{HUB}Helsinki-NLP/opus-mt-{source}-{target}"


class Direction(NamedTuple):
    """How a model is told what to translate into."""

    prompt: str = ""
    first_token: int | None = None


class HubTranslator:
    """`name` is `hf:OWNER/NAME[@REVISION]` or a folder."""

    def __init__(self, name: str, pair: LanguagePair) -> None:
        from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

        self.name, self.pair = name, pair
        place, revision = on_hub(name) if name.startswith(HUB) else (name, None)
        self.title = place.rstrip("/").rpartition("/")[2]
        options = {"revision": revision, "trust_remote_code": False}
        with loading(name):
            config = AutoConfig.from_pretrained(place, **options)
            if config.model_type not in _KINDS:
                raise TimtError(
                    f"{name} is a {config.model_type} model. Give an OPUS-MT, FSMT, T5, MADLAD, "
                    "M2M-100, NLLB or mBART-50 model."
                )
            self._tokenizer = AutoTokenizer.from_pretrained(place, **options)
            if not (direction := directed(config, self._tokenizer, pair)):
                source, target = map(language_name, pair.sides)
                raise TimtError(f"{name} does not translate {source} to {target}.")
            model = AutoModelForSeq2SeqLM.from_pretrained(
                place, use_safetensors=True, dtype=torch.float32, **options
            )
        self._direction, self._model = direction, model.to(best_device()).eval()
        self._model.generation_config.max_length = None  # or it warns of ours
        self.parameters: int = model.num_parameters()
        if model.device.type == "cpu":
            use_onednn(model)

    @torch.no_grad()
    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[str]:
        return by_length(texts, lambda batch: self._batch(batch, beam or _BEAM), _BATCH)

    def _batch(self, texts: list[str], beam: int) -> list[str]:
        prompts = [self._direction.prompt + text for text in texts]
        inputs = self._tokenizer(prompts, padding=True, return_tensors="pt").to(self._model.device)
        if (length := inputs.input_ids.shape[1]) > _LONGEST:
            raise TimtError(
                f"A text has {length:,} tokens, and {self.name} is given at most {_LONGEST}. "
                f"It starts: {max(texts, key=len)[:40]!r}."
            )
        found = self._model.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            num_beams=beam,
            max_new_tokens=min(_LONGEST - 2, 3 * length),
            forced_bos_token_id=self._direction.first_token,
        )
        return list(self._tokenizer.batch_decode(found, skip_special_tokens=True))


def directed(config: Any, tokenizer: Any, pair: LanguagePair) -> Direction | None:
    """Sets the tokeniser's source language, if it has one. None if the model lacks the pair."""
    source, target = (language(code).base for code in pair.sides)
    tokens = tokenizer.get_vocab()
    if config.model_type == "t5":
        if f"<2{target}>" in tokens:
            return Direction(f"<2{target}> ")
        listed = getattr(config, "task_specific_params", None) or {}
        # The first T5, unlike those tuned on instructions, knows only the directions that it lists.
        if listed and not config.is_gated_act and f"translation_{source}_to_{target}" not in listed:
            return None
        return Direction(f"translate {language_name(source)} to {language_name(target)}: ")
    if config.model_type in ("marian", "fsmt"):
        own = getattr(config, "langs", None) or (tokenizer.source_lang, tokenizer.target_lang)
        # Longer codes may name whole families.
        if any(len(a or "") == 2 and a != b for a, b in zip(own, (source, target), strict=True)):
            return None
        choices = {token[2:-2] for token in tokens if token.startswith(">>")}
        chosen = _named(pair.sides[1], choices)
        return Direction(f">>{chosen}<< ") if chosen else None if len(choices) > 1 else Direction()
    names = {token.strip("_"): token for token in tokenizer.all_special_tokens}
    first, second = (_named(code, set(names)) for code in pair.sides)
    if not (first and second):
        return None
    tokenizer.src_lang = first
    return Direction(first_token=tokenizer.convert_tokens_to_ids(names[second]))


def _named(code: str, names: set[str]) -> str | None:
    """The language among a model's own names, like `de`, `de_DE`, `deu` or `deu_Latn`."""
    known = language(code)
    stems = icu.Locale(known.base).getISO3Language(), _STANDARD.get(known.base), known.base
    found = sorted(name for name in names if name.partition("_")[0] in stems)
    return min(found, key=lambda name: not name.endswith(known.script), default=None)
