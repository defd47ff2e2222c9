"""Settings, such as recipes: their parts, and reading, overriding and validating them."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    ValidationError,
)

from timt_data.errors import TimtError, suggest

T = TypeVar("T", int, float)
Model = TypeVar("Model", bound=BaseModel)


def _ordered(bounds: tuple[T, T]) -> tuple[T, T]:
    if bounds[0] > bounds[1]:
        raise ValueError("the low end comes first")
    return bounds


def repeated(times: int) -> BeforeValidator:
    """Lets a single value stand for a list."""
    return BeforeValidator(lambda v: v if isinstance(v, list | tuple) else (v,) * times)


Range = Annotated[tuple[T, T], repeated(2), AfterValidator(_ordered)]
Real = Annotated[float, Strict()]
Whole = Annotated[int, Strict()]
Share = Annotated[Real, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def toml_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(", ", " = "))


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def validated(
    model: type[Model],
    table: Any,
    overrides: Mapping[str, object] | None,
    name: str,
    unknown: Mapping[str, str] | None = None,
) -> Model:
    """The table with dotted keys overridden. `unknown` has own messages for keys that it lacks."""
    for key, value in (overrides or {}).items():
        for part in reversed(key.split(".")):
            value = {part: value}
        table = merged(table, value)
    try:
        return model.model_validate(table)
    except ValidationError as error:
        problems = dict.fromkeys(_explain(model, each, unknown or {}) for each in error.errors())
        raise TimtError(f"{name}: {' '.join(problems)}") from None


def setting_keys(model: type[BaseModel]) -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        optional = type(None) in get_args(field.annotation)
        section = get_args(field.annotation)[0] if optional else field.annotation
        nested = isinstance(section, type) and issubclass(section, BaseModel)
        keys += [f"{name}.{key}" for key in setting_keys(section)] if nested else [name]  # type: ignore[arg-type]
    return keys


def _explain(model: type[BaseModel], problem: Any, unknown: Mapping[str, str]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        if isinstance(problem["input"], dict) and problem["input"]:
            key += f".{next(iter(problem['input']))}"
        same_leaf = [known for known in setting_keys(model) if known.endswith(f".{key}")]
        hint = f"Did you mean {same_leaf[0]!r}?" if same_leaf else suggest(key, setting_keys(model))
        return unknown.get(key) or f"there is no setting {key!r}. {hint}"
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if isinstance(problem["input"], dict):
        return f"{key}: {message}." if key else f"{message}."
    return f"{key} = {problem['input']!r}: {message}."


def differences(before: Any, after: Any, key: str = "") -> list[str]:
    """Between two nested tables, in words."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [
            change
            for inner in before | after
            for change in differences(
                before.get(inner), after.get(inner), f"{key}.{inner}".lstrip(".")
            )
        ]
    return [f"{key} was {before}, is now {after}"] if before != after else []


def as_toml(settings: BaseModel | Mapping[str, Any]) -> str:
    """Every value, section by section."""
    lines = []
    table = settings.model_dump(mode="json") if isinstance(settings, BaseModel) else settings
    for key, value in table.items():
        entries = value if isinstance(value, dict) else {key: value}
        if entries is value:
            lines.append(f"\n[{key}]")
        lines += [f"{name} = {toml_value(entry)}" for name, entry in entries.items()]
    return "\n".join(lines)


def parse_override(setting: str, example: str = "font.size=24") -> tuple[str, object]:
    """`KEY=VALUE`. The value is TOML, a list without its brackets, or else plain text."""
    key, equals, value = (part.strip() for part in setting.partition("="))
    if not equals:
        raise TimtError(f"--set takes KEY=VALUE, like {example}, not {setting!r}.")
    for spelling in (value, f"[{value}]"):
        try:
            return key, tomllib.loads(f"value = {spelling}")["value"]
        except tomllib.TOMLDecodeError:
            continue
    items = [item.strip() for item in value.strip("[]").split(",")]
    return key, items if len(items) > 1 else items[0]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TimtError(f"{path} is not valid TOML in UTF-8: {error}") from None
