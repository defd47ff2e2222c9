"""The commands that say what is built in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from timt_data.errors import TimtError


def recipes(
    name: Annotated[str | None, Argument(help="Print this recipe's values, as TOML.")] = None,
) -> None:
    """List the built-in recipes, or print one to start your own from."""
    from timt_data.cli.console import print_table
    from timt_data.config import as_toml
    from timt_data.render.recipe import load_recipe, recipe_names

    if name:
        print(as_toml(load_recipe(name)))
        return
    loaded = {name: load_recipe(name) for name in recipe_names()}
    rows = [(name, recipe.kind, recipe.description) for name, recipe in loaded.items()]
    print_table([("recipe", "for", "content"), *rows])


def corpora(
    fetch: Annotated[str | None, Option(metavar="NAME", help="Download this corpus.")] = None,
    to: Annotated[Path | None, Option(metavar="MIRROR", help="Into this folder.")] = None,
    pair: Annotated[str | None, Option(help="Only the files of these languages.")] = None,
) -> None:
    """List the named corpora, or fill a mirror for machines with no internet."""
    from timt_data.cli.console import print_table
    from timt_data.corpus.named import corpus_names, describe, fill_mirror

    if fetch and to:
        print(f"{len(fill_mirror(fetch, to, pair))} files. Set TIMT_MIRROR={to.absolute()}")
    elif fetch or to:
        raise TimtError("--fetch NAME and --to MIRROR go together.")
    else:
        rows = [
            (name, " ".join(about.languages), " ".join(about.splits), about.content)
            for name in corpus_names()
            for about in [describe(name)]
        ]
        print_table([("corpus", "languages", "splits", "content"), *rows])
