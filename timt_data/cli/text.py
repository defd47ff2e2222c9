"""The commands that make text alone."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from timt_data.cli import options


def prepare(
    corpus: options.CorpusArgument,
    pair: options.Pair,
    out: options.Out,
    merges: Annotated[int, Option(metavar="N", help="Of the joint BPE.")] = 32_000,
    recipe: Annotated[
        str, Option(metavar="NAME|FILE", help="Whose text rules apply.")
    ] = "metimt-text",
    settings: options.Set = None,
    seed: options.Seed = 0,
    split: options.Split = None,
    limit: options.Limit = None,
    holdout: options.Holdout = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    workers: options.Workers = None,
) -> None:
    """Write cleaned text, its tokens and its BPE pieces, with no pictures."""
    from timt_data import load_recipe, open_corpus, prepare_text
    from timt_data.cli.console import progress_bar
    from timt_data.cli.report import print_counts
    from timt_data.config import parse_override

    names = options.parse_columns(columns)
    with progress_bar() as progress:
        prepared = prepare_text(
            open_corpus(corpus, pair, split=split, columns=names, encoding=encoding),
            pair,
            out,
            load_recipe(recipe, dict(map(parse_override, settings or ()))),
            merges=merges,
            seed=seed,
            limit=limit,
            holdout=options.parse_holdout(holdout),
            workers=workers,
            progress=progress,
        )
    print_counts(prepared.counts, prepared.rejections, out)
    print(f"{prepared.merges:,} merges. Text is in {out}, tokens in tok/ and pieces in bpe/.")


def restore(
    file: Annotated[Path, Argument(help="Lines of BPE pieces or tokens.")],
    lang: Annotated[str, Option(help="Their language.")],
) -> None:
    """Print the plain text of BPE pieces, such as a model's output."""
    from timt_data.corpus import subwords
    from timt_data.corpus.formats.plain import read_lines

    for line in read_lines(file):
        sys.stdout.buffer.write(f"{subwords.restore(line, lang)}\n".encode())
