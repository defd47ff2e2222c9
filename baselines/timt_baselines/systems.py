"""What `predict` and `translate` run: one trained model or a pipeline, and what draws its pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from timt_baselines.checkpoint import load_model, located_run
from timt_baselines.config import Search
from timt_baselines.drawing.generator import Generating, load_generating
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.model import Model, Output
from timt_baselines.presets import model_titles
from timt_baselines.trainee import Trainee
from timt_data.arrays import Pixels
from timt_data.errors import TimtError
from timt_data.files import StrPath
from timt_data.languages import LanguagePair, language
from timt_data.render.recipe import load_recipe

RENDER = "render"


@dataclass(frozen=True)
class System:
    """With no `reader`, it translates the true source text: the bound for its translator."""

    reader: Model | None
    translator: Model | None
    beam: int | None = None
    early_stopping: bool = False
    drawer: Generating | Rendering | None = None

    @property
    def models(self) -> list[Model]:
        return [model for model in (self.reader, self.translator) if model]

    @property
    def trained(self) -> list[Trainee[Any]]:
        """With the stages that draw."""
        return [*self.models, *(self.drawer if isinstance(self.drawer, Generating) else ())]

    @property
    def reads_pages(self) -> bool:
        return bool(self.reader and self.reader.config.page)

    @property
    def pair(self) -> LanguagePair:
        first, last = self.models[0], self.models[-1]
        return LanguagePair(first.pair.source, last.pair.target if last.config.translates else None)

    @property
    def name(self) -> str:
        origins = [model.description.origin for model in self.models]
        titles = " + ".join(model_titles().get(each.model, each.model) for each in origins)
        presets = " + ".join(dict.fromkeys(each.preset for each in origins))
        name = f"{titles} ({presets})" + " on the true text" * (not self.reader)
        return name + " + renderer" * isinstance(self.drawer, Rendering)

    @property
    def fields(self) -> list[str]:
        """Of each output."""
        transcribes = bool(self.reader and self.reader.transcribes)
        return ["transcript"] * transcribes + ["translation"] * bool(self.pair.target)

    def read(self, images: Iterable[Pixels]) -> list[Output]:
        """From pages or from pictures of one line each, as its first model takes them."""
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

    def draw(self, texts: Sequence[str]) -> list[Pixels]:
        """A page for each translation."""
        if not self.drawer:
            raise TimtError(f"This system draws no pages. Train a generator, or add +{RENDER}.")
        return self.drawer.draw(texts)

    def _search(self, model: Model) -> Search:
        own = model.config.search
        early = self.early_stopping or own.early_stopping
        return own.model_copy(update={"beam": self.beam or own.beam, "early_stopping": early})


def same_language(one: str | None, other: str | None) -> bool:
    return bool(one and other and language(one).base == language(other).base)


def page_recipe(system: System) -> dict[str, Any]:
    """That of the pages that it learnt to read, or else the default one."""
    facts = system.models[0].description.page
    return facts.recipe if facts else load_recipe("pages").model_dump(mode="json")


def load_system(
    name: StrPath | Sequence[StrPath], beam: int | None = None, early_stopping: bool = False
) -> System:
    """A run as `load_model` takes it, or `RECOGNISER+TRANSLATOR`, or a list of those parts. With
    `render` as a last part the renderer draws its pages, and otherwise a run's own generator."""
    if beam is not None and not 1 <= beam <= 64:
        raise TimtError("--beam is from 1 to 64.")
    if isinstance(name, str):
        names: Sequence[StrPath] = [name] if Path(name).expanduser().exists() else name.split("+")
    else:
        names = name if isinstance(name, Sequence) else [name]
    rendered = len(names) > 1 and names[-1] == RENDER
    names = names[:-1] if rendered else names
    if len(names) > 2 or not all(names):
        raise TimtError(
            f"{name} is no system. Give RUN or RECOGNISER+TRANSLATOR, and +{RENDER} if you like."
        )
    system = System(*_models(names), beam, early_stopping)
    if rendered:
        if not system.pair.target:
            raise TimtError(f"{names[0]} writes no translations to draw.")
        return replace(system, drawer=Rendering(page_recipe(system), system.pair.target))
    if system.reads_pages and not system.translator:
        path = located_run(names[0])
        return replace(system, drawer=load_generating(path.parent if path.is_file() else path))
    return system


def _models(names: Sequence[StrPath]) -> tuple[Model | None, Model | None]:
    """The reader and the translator."""
    first, *rest = map(load_model, names)
    if not rest:
        return (first, None) if first.config.sees else (None, first)
    (second,) = rest
    if not first.transcribes:
        raise TimtError(f"{names[0]} writes no transcripts. Start with a recogniser, like ocr-ctc.")
    if not (second.config.translates and second.config.loss.text):
        raise TimtError(f"{names[1]} has not learnt to translate text. End with a model like text.")
    if not same_language(first.pair.source, second.pair.source):
        raise TimtError(f"{names[0]} reads {first.pair.source}; {names[1]} is for {second.pair}.")
    return first, second
