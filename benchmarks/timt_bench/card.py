"""A submission's card: what the system is, and how its outputs were made."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from timt_data.config import Section, Whole, toml_value
from timt_data.errors import suggest

_Filled = Annotated[str, Field(min_length=1, max_length=2000)]


class Card(Section):
    system: Annotated[str, Field(min_length=1, max_length=120)]
    task: str | None = None
    task_version: Whole | None = None
    split: str = "test"
    parameters: Annotated[Whole, Field(ge=0)] | None = None
    training_data: _Filled = "not stated"
    compute: _Filled | None = None
    """The time and the hardware of its training."""
    track: Literal["constrained", "open"] = "open"
    """Constrained systems learnt from the task's own training text alone."""
    bound: bool | None = None
    """Whether it was given the true source text in place of the pictures. Then it has no rank."""
    status: Literal["reproduced", "self-reported"] = "self-reported"
    command: _Filled = "not stated"

    def as_toml(self) -> str:
        values = self.model_dump(exclude_none=True)
        return "".join(f"{key} = {toml_value(value)}\n" for key, value in values.items())


def read_card(path: Path, problems: list[str]) -> Card | None:
    """None if it has problems, which are added to the list."""
    try:
        return Card.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        problems.append(f"{path.name} is not valid TOML in UTF-8: {error}")
    except ValidationError as error:
        for each in error.errors():
            key, unknown = str(each["loc"][0]), each["type"] == "extra_forbidden"
            message = f"no such key. {suggest(key, Card.model_fields)}" if unknown else each["msg"]
            problems.append(f"{path.name}, {key}: {message}")
    return None
