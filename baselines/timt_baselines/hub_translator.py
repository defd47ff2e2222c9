"""A translation model of the `transformers` library."""

from collections.abc import Sequence

import torch

from timt_baselines.devices import best_device
from timt_baselines.hub import loading
from timt_baselines.length_batches import by_length
from timt_data.errors import TimtError
from timt_data.languages import LanguagePair, language, language_name

_ONE_DIRECTION, _PROMPTED = ("marian", "fsmt"), ("t5",)
_BATCH, _BEAM, _LONGEST = 32, 4, 256


class HubTranslator:
    """OPUS-MT and FSMT models, which know one direction, and T5 models, which are told theirs."""

    def __init__(self, name: str, pair: LanguagePair, revision: str | None = None) -> None:
        from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

        options = {"revision": revision, "trust_remote_code": False}
        with loading(name):
            kind = AutoConfig.from_pretrained(name, **options).model_type
            if kind not in (*_ONE_DIRECTION, *_PROMPTED):
                raise TimtError(f"{name} is a {kind} model. Give an OPUS-MT, FSMT or T5 model.")
            self._tokenizer = AutoTokenizer.from_pretrained(name, **options)
            model = AutoModelForSeq2SeqLM.from_pretrained(name, use_safetensors=True, **options)
        self._model = model.to(best_device()).eval()
        self.parameters: int = model.num_parameters()
        source, target = (language_name(language(code).base) for code in pair.sides)
        self._prompt = f"translate {source} to {target}: " * (kind in _PROMPTED)

    @torch.no_grad()
    def translate(self, texts: Sequence[str]) -> list[str]:
        return by_length(texts, self._batch, _BATCH)

    def _batch(self, texts: list[str]) -> list[str]:
        prompts = [self._prompt + text for text in texts]
        inputs = self._tokenizer(prompts, padding=True, return_tensors="pt").to(self._model.device)
        longest = min(_LONGEST, 3 * inputs.input_ids.shape[1])
        found = self._model.generate(**inputs, num_beams=_BEAM, max_new_tokens=longest)
        return list(self._tokenizer.batch_decode(found, skip_special_tokens=True))
