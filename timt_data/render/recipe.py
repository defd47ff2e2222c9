"""Loading recipes: built-in names, TOML files, and overrides."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timt_data.config import merged, read_toml, setting_keys, validated
from timt_data.errors import TimtError, suggest
from timt_data.files import StrPath
from timt_data.render.ranges import LineRecipe, PageRecipe, PosterRecipe, Recipe

_BUILT_IN = Path(__file__).parent / "recipes"

RecipeLike = Recipe | StrPath
_MODELS: dict[str, type[Recipe]] = {"lines": LineRecipe, "pages": PageRecipe}


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_recipe(
    recipe: RecipeLike, overrides: Mapping[str, object] | None = None, kind: str | None = None
) -> Recipe:
    """A built-in recipe by name, or a TOML file, with `overrides` such as `{"font.size": 24}`.

    A file holds only what differs from the recipe that it `extends`, which defaults to the plain
    recipe of its kind. If `kind` is given, a recipe of the other kind is refused.
    """
    if isinstance(recipe, Recipe):
        name, table = "recipe", recipe.model_dump()
    else:
        name = os.fspath(recipe)
        table = _read(name, kind)
    if kind not in (None, table["kind"]):
        raise TimtError(f"{name} is a recipe for {table['kind']}, not for {kind}.")
    return as_recipe(table, overrides, name)


def as_recipe(table: Any, overrides: Mapping[str, object] | None = None, name: str = "") -> Recipe:
    """A recipe from all of its values."""
    model = _MODELS[table["kind"]]
    if model is PageRecipe and table.keys() >= PosterRecipe.model_fields.keys() - {
        "text",
        "extras",
    }:
        model = PosterRecipe
    of_posters = setting_keys(PosterRecipe) if model is PageRecipe else []
    unknown = {
        key: f"plain pages have no setting {key!r}. Start from the recipe 'poster'."
        for key in of_posters
    }
    return validated(model, table, overrides, f"Recipe {name}", unknown)


def _read(name: str, kind: str | None) -> Any:
    built_in = recipe_names()
    path = _BUILT_IN / f"{name}.toml" if name in built_in else Path(name)
    if not path.is_file():
        raise TimtError(f"{name!r} is neither a recipe nor a file. {suggest(name, built_in)}")
    table = read_toml(path)
    if name in _MODELS:
        return table
    implied = kind or ("pages" if "page" in table else "lines")
    base = str(table.pop("extends", table.get("kind", implied)))
    if base not in built_in:
        raise TimtError(f"{path} extends {base!r}, no built-in recipe. {suggest(base, built_in)}")
    table = merged({**_read(base, kind), "description": f"Adapted from {base}"}, table)
    if str(table["kind"]) not in _MODELS:
        raise TimtError(f"{path}: kind is 'lines' or 'pages'.")
    return table
