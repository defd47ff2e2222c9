"""The commands that show and check: preview, audit and fonts."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from timt_data.cli import options
from timt_data.cli.datasets import Dataset
from timt_data.errors import TimtError

if TYPE_CHECKING:
    from timt_data.review.audit import Audit

_WORST = 8
_Split = Annotated[str | None, Option(metavar="NAME", help="Take rows from this split alone.")]


def preview(
    source: Annotated[
        list[str] | None,
        Argument(
            metavar="[DIR | CORPUS...]",
            help="A dataset; or, with --pair, a corpus to try a recipe on. "
            "With neither, the recipe is tried on the built-in sample.",
        ),
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The page; the sheet goes beside it.")] = Path(
        "preview.html"
    ),
    samples: Annotated[int | None, Option(metavar="N", help="Rows to show.")] = None,
    split: _Split = None,
    pair: Annotated[str | None, Option(help="The corpus's languages, like en-de.")] = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The recipe to try; `lines` by default.")
    ] = None,
    settings: options.Set = None,
    seed: options.Seed = 0,
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
) -> None:
    """Write a web page and a contact sheet of a dataset, or of a recipe before a long run."""
    from timt_data import load_recipe, open_corpus, preview_dataset, preview_recipe
    from timt_data.config import parse_override
    from timt_data.corpus.named import SAMPLE
    from timt_data.render.kinds import make_renderer

    if source and not pair:
        if len(source) > 1 or recipe or settings or fonts or backgrounds:
            raise TimtError("To try a recipe on a corpus, add --pair. A dataset is shown as it is.")
        paths = preview_dataset(source[0], out, samples=samples, split=split, seed=seed)
    else:
        resolved = load_recipe(recipe or "lines", dict(map(parse_override, settings or ())))
        renderer = make_renderer(resolved, seed, fonts or (), backgrounds or ())
        pair, names = pair or "en-de", options.parse_columns(columns)
        text = open_corpus(source or SAMPLE, pair, split=split, columns=names, encoding=encoding)
        paths = preview_recipe(renderer, out, corpus=text, pair=pair, samples=samples)
    print(f"Open {paths.page}, or look at {paths.sheet}")


def audit(
    folder: Dataset,
    samples: Annotated[int, Option(metavar="N", help="Rows to read.")] = 200,
    split: _Split = None,
    seed: Annotated[int, Option(metavar="N", help="Chooses the rows.")] = 0,
    workers: options.Workers = None,
    as_json: Annotated[bool, Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """Have an independent OCR read a sample, and show what it cannot read."""
    from timt_data import audit_dataset
    from timt_data.cli.console import progress_bar

    with progress_bar() as progress:
        result = audit_dataset(
            folder, samples=samples, split=split, seed=seed, workers=workers, progress=progress
        )
    if as_json:
        print(json.dumps(_plain(result), indent=1))
    else:
        _print_audit(result)


def _plain(value: Any) -> Any:
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _print_audit(result: "Audit") -> None:
    from timt_data.cli.console import print_table

    rows: list[tuple[object, ...]] = [("by", "group", "pictures", "unreadable", "share", "CER")]
    for name, groups in result.by_style.items():
        shown = list(groups.items())
        if len(shown) > _WORST:
            shown = sorted(shown, key=lambda group: (-group[1].unreadable, -group[1].cer))[:_WORST]
            name = f"{name} (worst)"
        for number, (label, t) in enumerate(shown):
            cells = t.pictures, t.unreadable, f"{t.share:5.1%}", f"{t.cer:5.1%}"
            rows.append(("" if number else name, label, *cells))
    if result.by_style:
        print_table(rows)
        print()
    for each in result.unreadable[:5]:
        print(f"{each.id} ({each.side})\n  label: {each.label}\n  read:  {each.reading}")
    if result.not_judged:
        print(
            f"Not judged: {result.not_judged:,} pictures have characters that the reader lacks, "
            f"such as {' '.join(list(result.unknown)[:10])}"
        )
    for reader, tally in result.by_reader.items():
        low, high = tally.interval
        print(
            f"{reader}: {tally.unreadable:,} of {tally.pictures:,} pictures are unreadable, "
            f"{tally.share:.1%} (95%: {low:.1%} to {high:.1%}). Cased CER {tally.cer:.2%}."
        )


def fonts(
    corpus: Annotated[
        list[str] | None,
        Argument(metavar="[CORPUS...]", help="Test on this text, not on the language's letters."),
    ] = None,
    pair: Annotated[
        str | None, Option("--pair", "--lang", help="One language or two, like zh or en-de.")
    ] = None,
    specimen: Annotated[
        Path | None, Option(metavar="FILE", help="Draw each face on this PNG.")
    ] = None,
    own: Annotated[
        list[Path] | None, Option("--fonts", metavar="PATH", help="Test your own fonts instead.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", help="Pairs to read of each split.")] = 100_000,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Count the catalogue's faces, or show how they cover a language or a corpus."""
    from timt_data import font_coverage, open_corpus
    from timt_data.cli.console import print_table
    from timt_data.review.fonts import save_specimen
    from timt_data.typeset.characters import describe

    if not pair:
        if corpus or specimen or own:
            raise TimtError("Name the language with --pair, like --pair zh or --pair en-de.")
        _print_catalogue()
        return
    names = options.parse_columns(columns)
    text = open_corpus(corpus, pair, columns=names, encoding=encoding) if corpus else None
    reports = font_coverage(pair, text, fonts=own or (), limit=limit)
    for report in reports:
        # Rounded down, so that 100% means every character.
        rows = [
            (f.face.name, f.source, f"{int(f.share * 1e4) / 1e4:7.2%}", repr(f.lacks[:12])[1:-1])
            for f in report.faces
        ]
        print_table(
            [(f"{len(rows)} faces for {report.language}", "from", "covers", "lacks"), *rows]
        )
        missing = [f"{describe(char)} ({count:,})" for char, count in report.undrawable.items()]
        if missing:
            print(f"No font has {len(missing):,} characters, so their pairs would be rejected:")
            print(f"  {', '.join(missing[:6])}{', ...' * (len(missing) > 6)}")
        else:
            print("With the fallbacks, every character can be drawn.")
        print(*report.advice, "", sep="\n")
    if specimen:
        save_specimen(reports, specimen)
        print(f"Look at {specimen}")


def _print_catalogue() -> None:
    from timt_data.cli.console import print_table
    from timt_data.typeset.catalogue import font_catalogue, install_command

    families, kinds = font_catalogue().families, ("default", "optional", "reserved")
    rows = [
        (
            script,
            *(
                sum(len(f.faces) for f in families if script in f.scripts and f.source == kind)
                for kind in kinds
            ),
        )
        for script in dict.fromkeys(script for family in families for script in family.scripts)
    ]
    print_table([("script", *kinds), *rows])
    if command := install_command(families):
        print(f"To install the optional faces: {command}")
    print(
        "Optional faces are drawn with --set font.optional=true. For details add --pair LANGUAGE."
    )
