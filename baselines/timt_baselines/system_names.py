"""From a name like `rapidocr+hf:OWNER/NAME` to a system."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from timt_baselines import checkpoint
from timt_baselines.drawing.generator import load_generating
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.hub import HUB
from timt_baselines.hub_translator import HubTranslator, default_translator
from timt_baselines.model import Model
from timt_baselines.ocr_engine import ENGINES, OcrEngine
from timt_baselines.systems import GOLD, RENDER, System, same_language
from timt_data.errors import TimtError
from timt_data.files import StrPath
from timt_data.languages import LanguagePair, parse_pair

DEFAULT = "mt"
"""Stands for the default translator."""


def load_system(
    name: StrPath | Sequence[StrPath],
    beam: int | None = None,
    early_stopping: bool = False,
    pair: str | None = None,
) -> System:
    """One part, or `RECOGNISER+TRANSLATOR`, or a list of the parts.

    A part is a run as `load_model` takes it; a recogniser may also be `rapidocr`, `tesseract` or
    `gold`, and a translator `mt` or a model of `transformers`. Those need `pair`. With `render` as
    a last part the renderer draws the pages, and otherwise a run's own generator does.
    """
    if beam is not None and not 1 <= beam <= 64:
        raise TimtError("--beam is from 1 to 64.")
    names = _parts(name)
    rendered = len(names) > 1 and names[-1] == RENDER
    names = names[:-1] if rendered else names
    if len(names) > 2 or not all(names) or names == [GOLD]:
        raise TimtError(
            f"{name} is no system. Give RUN or RECOGNISER+TRANSLATOR, and +{RENDER} if you like."
        )
    system = System(*_loaded(names, parse_pair(pair) if pair else None), beam, early_stopping)
    if pair and not system.suits(parse_pair(pair)):
        raise TimtError(f"This system is for {system.pair}, not for {pair}.")
    if rendered:
        if not system.pair.target:
            raise TimtError(f"{names[0]} writes no translations to draw.")
        return replace(system, drawer=Rendering(system.page_recipe, system.pair.target))
    if system.reads_pages and not system.translator:
        path = checkpoint.located_run(names[0])
        return replace(system, drawer=load_generating(path.parent if path.is_file() else path))
    return system


def _parts(name: StrPath | Sequence[StrPath]) -> list[StrPath]:
    """A run whose folder has the name of a ready-made part becomes a path, and stays a run."""
    names = list(name) if isinstance(name, Sequence) and not isinstance(name, str) else [name]
    if isinstance(name, str) and not Path(name).expanduser().exists():
        names = list(name.split("+"))
    return [Path(each) if each and _is_run(Path(each)) else each for each in names]


def _is_run(path: Path) -> bool:
    return path.is_file() or (path / checkpoint.VOCABULARY).exists()


def _is_ours(name: StrPath) -> bool:
    """Whether it is not a model of `transformers`. A folder that is neither counts as a run."""
    if name == DEFAULT:
        return False
    path = checkpoint.located_run(name)
    try:
        return _is_run(path) or b'"model_type"' not in (path / checkpoint.DESCRIPTION).read_bytes()
    except OSError:
        return True


def _loaded(
    names: list[StrPath], pair: LanguagePair | None
) -> tuple[Model | OcrEngine | None, Model | HubTranslator | None]:
    first, *rest = names
    if first == GOLD or not (rest or first in ENGINES or _is_ours(first)):
        return None, load_translator(names[-1], pair)
    if first in ENGINES:
        second = load_translator(rest[0], pair) if rest else None
        if not (known := second.pair if second else pair):
            raise _needs_pair(first)
        return OcrEngine(str(first), known.source), second
    reader = checkpoint.load_model(first)
    if not rest:
        return (reader, None) if reader.config.sees else (None, reader)
    if not reader.transcribes:
        raise TimtError(f"{first} writes no transcripts. Start with a recogniser, like ocr-ctc.")
    second = load_translator(rest[0], pair or reader.pair)
    if not same_language(reader.pair.source, second.pair.source):
        raise TimtError(f"{first} reads {reader.pair.source}; {rest[0]} is for {second.pair}.")
    return reader, second


def load_translator(name: StrPath, pair: LanguagePair | None) -> Model | HubTranslator:
    """A run knows its own languages, and any other model is set to `pair`."""
    if _is_ours(name):
        model = checkpoint.load_model(name)
        if not (model.config.translates and model.config.loss.text):
            raise TimtError(f"{name} has not learnt to translate text. End with a model like text.")
        return model
    if not (pair and pair.target):
        raise _needs_pair(name)
    if name == DEFAULT:
        try:
            return HubTranslator(default_translator(pair), pair)
        except TimtError as error:
            raise TimtError(
                f"{error}\nThat is the default translator for {pair}. To use another, write "
                f"{HUB}OWNER/NAME or a folder in place of {DEFAULT}."
            ) from None
    on_hub = str(name).startswith(HUB)
    return HubTranslator(str(name if on_hub else Path(name).expanduser()), pair)


def _needs_pair(name: StrPath) -> TimtError:
    return TimtError(f"{name} has to be told the languages. Add them, like --pair en-de.")
