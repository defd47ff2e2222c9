"""What `predict` and `translate` run: one trained model, or a recogniser and then a translator."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from timt_baselines.checkpoint import load_model
from timt_baselines.config import Search
from timt_baselines.model import Model, Output
from timt_baselines.presets import model_titles
from timt_data.arrays import Pixels
from timt_data.errors import TimtError
from timt_data.files import StrPath
from timt_data.languages import LanguagePair, language


@dataclass(frozen=True)
class System:
    """With no `reader`, it translates the true source text: the bound for its translator."""

    reader: Model | None
    translator: Model | None
    beam: int | None = None

    @property
    def models(self) -> list[Model]:
        return [model for model in (self.reader, self.translator) if model]

    @property
    def pair(self) -> LanguagePair:
        first, last = self.models[0], self.models[-1]
        return LanguagePair(first.pair.source, last.pair.target if last.config.translates else None)

    @property
    def name(self) -> str:
        origins = [model.description.origin for model in self.models]
        titles = " + ".join(model_titles().get(each.model, each.model) for each in origins)
        presets = " + ".join(dict.fromkeys(each.preset for each in origins))
        return f"{titles} ({presets})" + " on the true text" * (not self.reader)

    @property
    def fields(self) -> list[str]:
        """Of each output."""
        transcribes = bool(self.reader and self.reader.transcribes)
        return ["transcript"] * transcribes + ["translation"] * bool(self.pair.target)

    def read(self, images: Iterable[Pixels]) -> list[Output]:
        """From pictures of one line each."""
        if not self.reader:
            raise TimtError("This model reads no images. Put a recogniser first: RECOGNISER+RUN.")
        outputs = self.reader.read(images, self._search(self.reader))
        if self.translator:
            transcripts = [output["transcript"] for output in outputs]
            return [a | b for a, b in zip(outputs, self.translate(transcripts), strict=True)]
        return outputs

    def translate(self, texts: Sequence[str]) -> list[Output]:
        assert self.translator
        found = self.translator.translate(texts, self._search(self.translator))
        return [{"translation": text} for text in found]

    def _search(self, model: Model) -> Search:
        own = model.config.search
        return own.model_copy(update={"beam": self.beam or own.beam})


def same_language(one: str | None, other: str | None) -> bool:
    return bool(one and other and language(one).base == language(other).base)


def load_system(name: StrPath | Sequence[StrPath], beam: int | None = None) -> System:
    """A run as `load_model` takes it, or two: `RECOGNISER+TRANSLATOR`, or a list."""
    if beam is not None and not 1 <= beam <= 64:
        raise TimtError("--beam is from 1 to 64.")
    if isinstance(name, str):
        names: Sequence[StrPath] = [name] if Path(name).expanduser().exists() else name.split("+")
    else:
        names = name if isinstance(name, Sequence) else [name]
    if len(names) > 2 or not all(names):
        raise TimtError(f"{name} is no system. Give RUN, or RECOGNISER+TRANSLATOR.")
    first, *rest = map(load_model, names)
    if not rest:
        return System(first, None, beam) if first.config.sees else System(None, first, beam)
    (second,) = rest
    if not first.transcribes:
        raise TimtError(f"{names[0]} writes no transcripts. Start with a recogniser, like ocr-ctc.")
    if not (second.config.translates and second.config.loss.text):
        raise TimtError(f"{names[1]} has not learnt to translate text. End with a model like text.")
    if not same_language(first.pair.source, second.pair.source):
        raise TimtError(f"{names[0]} reads {first.pair.source}; {names[1]} is for {second.pair}.")
    return System(first, second, beam)
