"""The commands that draw datasets. Each imports what it needs, so that `--help` stays quick."""

from collections.abc import Callable
from typing import Any

from timt_data.cli import options


def demo(out: options.Out, overwrite: options.Overwrite = False) -> None:
    """Render the built-in sample as DIR/lines and DIR/pages, with a contact sheet."""
    from timt_data.cli.console import progress_bar
    from timt_data.cli.report import print_summary
    from timt_data.dataset.demo import PREVIEW, build_demo

    with progress_bar() as progress:
        manifests = build_demo(out, overwrite=overwrite, progress=progress)
    for folder, manifest in manifests.items():
        print_summary(folder, manifest)
        print()
    print(f"Look at {out / PREVIEW}")


def drawing_command(kind: str) -> Callable[..., None]:
    """`lines` or `pages`, which take the same options."""

    def command(
        corpus: options.CorpusArgument,
        pair: options.Pair,
        out: options.Out,
        split: options.Split = None,
        limit: options.Limit = None,
        holdout: options.Holdout = None,
        encoding: options.Encoding = None,
        columns: options.Columns = None,
        recipe: options.Recipe = kind,
        settings: options.Set = None,
        seed: options.Seed = 0,
        views: options.Views = 1,
        fonts: options.Fonts = None,
        backgrounds: options.Backgrounds = None,
        workers: options.Workers = None,
        shard: options.Shard = None,
        ray: options.Ray = None,
        overwrite: options.Overwrite = False,
        dry_run: options.DryRun = False,
    ) -> None:
        from timt_data import build_dataset, estimate_dataset, load_recipe, open_corpus
        from timt_data.cli.console import progress_bar
        from timt_data.cli.report import print_estimate, print_summary
        from timt_data.config import parse_override
        from timt_data.render.kinds import make_renderer

        resolved = load_recipe(recipe, dict(map(parse_override, settings or ())), kind)
        renderer = make_renderer(resolved, seed, fonts or (), backgrounds or ())
        names, sizes = options.parse_columns(columns), options.parse_holdout(holdout)
        text = open_corpus(corpus, pair, split=split, columns=names, encoding=encoding)
        with progress_bar() as progress:
            common: dict[str, Any] = {"views": views, "limit": limit, "holdout": sizes}
            common |= {"workers": workers, "progress": progress}
            if dry_run:
                estimate = estimate_dataset(text, pair, renderer, **common)
            else:
                common |= {"shard": options.parse_shard(shard), "ray": ray, "overwrite": overwrite}
                manifest = build_dataset(text, pair, out, renderer, **common)
        if dry_run:
            print_estimate(estimate)
        else:
            print_summary(out, manifest)

    return command
