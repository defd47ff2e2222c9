"""What `predict` and `translate` run: a reader, a translator or both, and what draws the pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from timt_baselines.config import Search
from timt_baselines.drawing.generator import Generating
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.hub_translator import HubTranslator
from timt_baselines.model import Model, Output
from timt_baselines.ocr_engine import OcrEngine
from timt_baselines.presets import model_titles
from timt_baselines.trainee import Trainee
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.errors import TimtError
from timt_data.languages import LanguagePair, language
from timt_data.render.recipe import load_recipe

RENDER, GOLD = "render", "gold"
CHUNK = 512

Part = Model | OcrEngine | HubTranslator


@dataclass(frozen=True)
class System:
    """With no `reader`, it translates the true source text: the bound for its translator."""

    reader: Model | OcrEngine | None
    translator: Model | HubTranslator | None
    beam: int | None = None
    early_stopping: bool = False
    drawer: Generating | Rendering | None = None

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.reader, self.translator) if part]

    @property
    def models(self) -> list[Model]:
        """The parts that `train` made."""
        return [part for part in self.parts if isinstance(part, Model)]

    @property
    def trained(self) -> list[Trainee[Any]]:
        """With the stages that draw."""
        return [*self.models, *(self.drawer if isinstance(self.drawer, Generating) else ())]

    @property
    def reads_pages(self) -> bool:
        if isinstance(self.reader, OcrEngine):
            return self.reader.pages
        return bool(self.reader and self.reader.config.page)

    @property
    def pair(self) -> LanguagePair:
        first, last = self.parts[0], self.parts[-1]
        translates = last.config.translates if isinstance(last, Model) else True
        return LanguagePair(first.pair.source, last.pair.target if translates else None)

    @property
    def name(self) -> str:
        presets = " + ".join(dict.fromkeys(m.description.origin.preset for m in self.models))
        name = " + ".join(map(_title, self.parts)) + f" ({presets})" * bool(presets)
        name += " on the true text" * (not self.reader)
        return name + " + renderer" * isinstance(self.drawer, Rendering)

    @property
    def fields(self) -> list[str]:
        """Of each output."""
        transcribes = self.reader.transcribes if isinstance(self.reader, Model) else self.reader
        return ["transcript"] * bool(transcribes) + ["translation"] * bool(self.pair.target)

    @property
    def page_recipe(self) -> dict[str, Any]:
        """That of the pages that it learnt to read, or else the default one."""
        facts = self.reader.description.page if isinstance(self.reader, Model) else None
        return facts.recipe if facts else load_recipe("pages").model_dump(mode="json")

    def suits(self, asked: LanguagePair) -> bool:
        """A side that either lacks does not count."""
        return all(map(same_language, self.pair.sides, asked.sides))

    def for_pages(self, pages: bool) -> "System":
        """An OCR engine reads either kind of picture, and is told which."""
        if not isinstance(self.reader, OcrEngine):
            return self
        return replace(self, reader=replace(self.reader, pages=pages))

    def read(self, images: Iterable[Pixels]) -> list[Output]:
        """From pages or from pictures of one line each, as `reads_pages` says."""
        return [output for chunk in self.read_in_chunks(images) for output in chunk]

    def read_in_chunks(self, images: Iterable[Pixels]) -> Iterator[list[Output]]:
        """As `read`, but each `CHUNK` of outputs is given as soon as it is ready."""
        if not (reader := self.reader):
            raise TimtError("This model reads no images. Put a recogniser first: RECOGNISER+RUN.")
        if isinstance(reader, OcrEngine):
            return map(self.completed, batches(reader.read(images), CHUNK))
        waiting, search = iter(images), self._search(reader)
        return map(self.completed, iter(lambda: reader.read(islice(waiting, CHUNK), search), []))

    def completed(self, read: list[Output]) -> list[Output]:
        """With the translator's translation of each transcript, if there is a translator."""
        if not self.translator:
            return read
        translations = self.translate([output["transcript"] for output in read])
        return [a | b for a, b in zip(read, translations, strict=True)]

    def translate(self, texts: Sequence[str]) -> list[Output]:
        assert self.translator
        if isinstance(self.translator, Model):
            found = self.translator.translate(texts, self._search(self.translator))
        else:
            found = self.translator.translate(texts, self.beam)
        return [{"translation": text} for text in found]

    def draw(self, texts: Sequence[str]) -> list[Pixels]:
        """A page for each translation."""
        if not self.drawer:
            raise TimtError(f"This system draws no pages. Train a generator, or add +{RENDER}.")
        return self.drawer.draw(texts)

    def _search(self, model: Model) -> Search:
        own = model.config.search
        early = self.early_stopping or own.early_stopping
        return own.model_copy(update={"beam": self.beam or own.beam, "early_stopping": early})


def _title(part: Part) -> str:
    if isinstance(part, Model):
        model = part.description.origin.model
        return model_titles().get(model, model)
    return part.reader.engine if isinstance(part, OcrEngine) else part.title


def same_language(one: str | None, other: str | None) -> bool:
    return bool(one and other and language(one).base == language(other).base)
