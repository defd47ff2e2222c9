"""The commands, each on ten pairs and on a large input.

The text is Tatoeba's English and German, from `TIMT_MIRROR`. It needs the `baselines` extra,
Tesseract, and 10 GB of disk. Give it words to run only the commands that have one of them.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.speed.material import Material
from benchmarks.speed.timing import run
from timt_data import build_dataset, export_datasets
from timt_data.corpus.formats.plain import read_lines

_CORES = len(os.sched_getaffinity(0))
_TINY = 10
_LIBRARIES = "cv2, icu, numpy, pyarrow.parquet, pydantic, simplejpeg, typer, uharfbuzz"

# A command, and how many pairs or pictures its large input has. Commands of one size share a
# folder, with `corpus.tsv`, the outputs `de` and `worse`, the dataset `set`, and that as `db`
# (LMDB) and `files` (an image folder). `run` is a model of the preset `debug`.
_COMMANDS = [
    (f"python -c 'import {_LIBRARIES}'", 0),
    ("timt-render --help", 0),
    ("timt-render recipes", 0),
    ("timt-render corpora", 0),
    ("timt-render demo --out out", 0),
    ("timt-render lines corpus.tsv --pair en-de --out out", 300_000),
    ("timt-render lines corpus.tsv --pair en-de --out out --dry-run", 300_000),
    ("timt-render pages corpus.tsv --pair en-de --out out", 30_000),
    ("timt-render prepare corpus.tsv --pair en-de --out out", 300_000),
    ("timt-render restore de --lang de", 30_000),
    ("timt-render fonts corpus.tsv --pair en-de", 300_000),
    ("timt-render preview corpus.tsv --pair en-de --out out.html", 300_000),
    ("timt-render preview set --out out.html", 300_000),
    ("timt-render verify set", 300_000),
    ("timt-render audit set", 300_000),
    ("timt-render export set --format lmdb --out out", 300_000),
    ("timt-bench --help", 0),
    ("timt-bench tasks", 0),
    ("timt-bench build quick --out out", 0),
    ("timt-bench leaderboard --out out", 0),
    ("timt-bench score worse --dataset set", 30_000),
    ("timt-bench compare de worse --dataset set", 30_000),
    ("timt-bench import lmdb db/train --pair en-de --out out", 30_000),
    ("timt-bench import table files/train/metadata.jsonl --pair en-de --out out", 30_000),
    ("timt-baseline --help", 0),
    ("timt-baseline models", 0),
    ("timt-baseline train metimt --preset debug --dataset set --out out", 300_000),
    ("timt-baseline predict ../run --dataset set --out out", 10_000),
    ("timt-baseline predict tesseract --dataset set --out out", 1_000),
    ("timt-baseline predict rapidocr --dataset set --out out", 1_000),
    ("timt-baseline predict gold+hf:google-t5/t5-small --dataset set --out out", 1_000),
    ("timt-baseline translate ../run files", 1_000),
    ("timt-baseline translate rapidocr files --pair en", 1_000),
    ("timt-baseline plot ../run --dataset set --out out", 10_000),
]


def _pairs(count: int) -> Iterator[list[str]]:
    """Evenly from the whole file, and numbered once it has run out."""
    lines = list(read_lines(Path(os.environ["TIMT_MIRROR"]) / "tatoeba/en-de.tsv.gz"))
    rows = [line.rstrip("\n").split("\t")[:2] for line in lines[:: max(1, len(lines) // count)]]
    turns = range(count // len(rows) + 1)
    return islice(([f"{t} {n}" if n else t for t in row] for n in turns for row in rows), count)


def _folder(root: Path, count: int) -> Path:
    if not (folder := root / str(count)).exists():
        folder.mkdir()
        files, pairs = Material(folder), list(_pairs(count))
        corpus = files.text("corpus.tsv", map("\t".join, [["en", "de"], *pairs]))
        files.text("de", (de for _, de in pairs))
        files.text("worse", (de.rpartition(" ")[0] for _, de in pairs))
        build_dataset(corpus, "en-de", folder / "set")
        if count <= 30_000:
            export_datasets([folder / "set"], "lmdb", folder / "db")
            export_datasets([folder / "set"], "imagefolder", folder / "files")
    return folder


def _timed(command: str, folder: Path) -> float:
    os.sync()
    result = run(["sh", "-c", f"cd {folder} && exec {command}"], _CORES)
    shutil.rmtree(folder / "out", ignore_errors=True)
    return result.seconds


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    chosen = [each for each in _COMMANDS if any(w in each[0] for w in sys.argv[1:] or [""])]
    print("| Command | Seconds | Large input | Seconds |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        if any("../run" in command for command, _ in chosen):
            training = "timt-baseline train metimt --preset debug --dataset set --out ../run"
            _timed(training, _folder(root, 1_000))
        for command, size in chosen:
            tiny = [_timed(command, _folder(root, _TINY))]
            tiny += [_timed(command, _folder(root, _TINY)) for _ in range(4) if tiny[0] < 2]
            large = f"{size:,} | {_timed(command, _folder(root, size)):.1f}" if size else "|"
            print(f"| `{command}` | {median(tiny):.2f} | {large} |", flush=True)


if __name__ == "__main__":
    main()
