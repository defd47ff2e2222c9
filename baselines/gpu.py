"""All GPU measurements, for a machine with no network.

`pack` runs where timt is installed. `run` needs only this file, the bundle, and a Python with the
packages in `EXPECTED`. It leaves one archive of submissions and logs. Its only weights
are those of the stages that draw, whose pages have to be read by OCR.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINES, PAGES, CORPUS = "lines-multi30k-en-de", "mtit-multi30k-de-en", "multi30k"
LIMIT_BYTES, LIMIT_SECONDS = 64 << 20, 540

EXPECTED = (
    "accelerate cloudpickle cv2 filelock httpx jinja2 lxml matplotlib numpy PIL pyarrow rich "
    "sacrebleu safetensors scipy skimage sklearn tensorboard tokenizers torch "
    "transformers typer xxhash yaml"
)
CARRIED = (
    "annotated-types loky orjson pycld2 pydantic pydantic-core pyicu-wheels rapidfuzz simplejpeg "
    "typing-inspection uharfbuzz zlib-ng"
)
_SOURCES = "timt_data", "baselines/timt_baselines", "benchmarks/timt_bench", "benchmarks/speed"
_GLIBC = "2014", "_2_17", "_2_24", "_2_27", "_2_28", "_2_34"
_AROUND_TRAINING = 15
"""Seconds that a model of an experiment takes to start and to predict."""

Command = list[str]


def pack(bundle: Path, python: str, also: list[str]) -> None:
    """`bundle` and the tracked files beside it must fit the limit together."""
    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        _stage_packages(stage / "site", python, [*CARRIED.split(), *also])
        _stage_fonts(stage / "site")
        for source in _SOURCES:
            shutil.copytree(ROOT / source, stage / source, ignore=shutil.ignore_patterns("*.pyc"))
        for catalogue in ("fonts", "backgrounds"):
            shutil.copytree(ROOT / catalogue, stage / catalogue)
        (stage / "benchmarks" / "submissions").mkdir()
        fetch = ["corpora", "--fetch", CORPUS, "--to", str(stage / "mirror")]
        subprocess.run([Path(sys.executable).with_name("timt-render"), *fetch], check=True)
        bundle.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(bundle, "w:xz") as archive:
            archive.add(stage, ".")
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    beside = sum((ROOT / name).stat().st_size for name in tracked if (ROOT / name).is_file())
    size = bundle.stat().st_size
    print(f"{bundle}: {size / 2**20:.1f} MiB; the repository adds {beside / 2**20:.1f} MiB.")
    if size + beside > LIMIT_BYTES:
        sys.exit(f"Together they are over {LIMIT_BYTES >> 20} MiB.")


def _stage_packages(site: Path, python: str, names: list[str]) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    command += ["--only-binary", ":all:", "--python-version", python, "--target", str(site)]
    command += [word for each in _GLIBC for word in ("--platform", f"manylinux{each}_x86_64")]
    subprocess.run([*command, *(f"{name}=={version(name)}" for name in names)], check=True)


def _stage_fonts(site: Path) -> None:
    """Every font package, holding only the files that the tasks can draw with."""
    from timt_bench.material import task_renderer
    from timt_bench.task import load_task
    from timt_data.catalogues import package_folder, read_catalogue

    sets = [task_renderer(load_task(task)).fonts for task in (LINES, PAGES)]
    used = {path for fonts in sets for family in fonts.families for path in family.sha256}
    for family in (each for each in read_catalogue("fonts")["family"] if "module" in each):
        home, copy = package_folder(family["package"], family["module"]), site / family["module"]
        copy.mkdir(exist_ok=True)
        (copy / "__init__.py").touch()
        for path in (file["path"] for file in family["file"] if str(home / file["path"]) in used):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(home / path, copy / path)


def commands(step: str, rehearsal: bool) -> list[Command]:
    """What follows `python -m`, run in the folder of results. Runs stay outside it."""
    name = PAGES if step in ("umtit", "umtit-speed", "drawing") else LINES
    preset, task = ["--preset", "debug" if rehearsal else "fast"], ["--task", name]
    brief, few = ["--preset", "debug", "--steps", "8"] * rehearsal, ["--samples", "8"] * rehearsal

    def train(model: str, *more: str) -> Command:
        return [
            "timt_baselines",
            "train",
            model,
            *preset,
            *task,
            *more,
            "--out",
            f"../runs/{model}",
        ]

    def predict(model: str) -> Command:
        out = f"submissions/{name}/{model}-fast"
        return ["timt_baselines", "predict", f"../runs/{model}", *task, "--out", out]

    steps = {
        "metimt": [train("metimt"), predict("metimt")],
        "text": [train("text", "--minutes", "0.05" if rehearsal else "3"), predict("text")],
        "speed": [
            ["benchmarks.speed.training", *task, *brief],
            train("metimt", "--minutes", "0.1" if rehearsal else "1"),
            ["benchmarks.speed.decoding", "../runs/metimt", *task, *few],
        ],
        "umtit": [train("umtit", "--stage", "translator"), predict("umtit")],
        "umtit-speed": [
            [
                "benchmarks.speed.training",
                "--model",
                "umtit",
                "--preset",
                each,
                *task,
                *more,
                *brief,
            ]
            for each, more in (("fast", []), ("paper", ["--steps", "40"]))
        ],
        "drawing": [
            train("umtit", "--stage", "tokeniser"),
            train("umtit", "--stage", "generator"),
            ["benchmarks.speed.generation", "../runs/umtit", *task, "--samples", "16", *few],
        ],
    }
    if step in steps:
        return steps[step]
    from timt_baselines.experiments.plan import load_experiment, rows_of

    rows = rows_of(load_experiment(step))
    left = LIMIT_SECONDS - 60 - _AROUND_TRAINING * sum(len(row.runs) for row in rows)
    minutes = ["--minutes", "0.02" if rehearsal else f"{left / len(rows) / 60:.2f}"]
    return [["timt_baselines", "experiment", step, *preset, *task, *minutes, "--out", ".."]]


def run(step: str, bundle: Path, out: Path, rehearsal: bool) -> None:
    deadline = time.monotonic() + LIMIT_SECONDS
    if missing := [name for name in EXPECTED.split() if not find_spec(name)]:
        sys.exit(f"This machine lacks {', '.join(missing)}. Pack again with --also PACKAGE.")
    with tempfile.TemporaryDirectory() as name:
        home, work = Path(name) / "bundle", Path(name) / "work"
        with tarfile.open(bundle) as archive:
            archive.extractall(home, filter="data")
        paths = [str(home / part) for part in ("site", "", "benchmarks", "baselines")]
        sys.path[:0] = paths
        os.environ.update(PYTHONPATH=os.pathsep.join(paths), PYTHONUNBUFFERED="1")
        os.environ.update(TIMT_MIRROR=str(home / "mirror"), TIMT_CACHE=str(home / "cache"))
        (work / "results").mkdir(parents=True)
        try:
            for command in commands(step, rehearsal):
                _logged(command, work / "results", deadline - time.monotonic())
        finally:
            out.mkdir(parents=True, exist_ok=True)
            with tarfile.open(out / f"{step}.tar.gz", "w:gz") as archive:
                archive.add(work, step, filter=_returned)
            if (log := work / "results" / "log.txt").exists():
                print(log.read_text(encoding="utf-8"))


def _returned(file: tarfile.TarInfo) -> tarfile.TarInfo | None:
    draws = file.name.endswith(("tokeniser/model.safetensors", "generator/model.safetensors"))
    return file if draws or "safetensors" not in file.name else None


def _logged(command: Command, folder: Path, seconds: float) -> None:
    with (folder / "log.txt").open("a", encoding="utf-8") as log:
        print("$ python -m", *command, file=log, flush=True)
        try:
            words = [sys.executable, "-m", *command]
            subprocess.run(words, cwd=folder, stdout=log, stderr=log, timeout=seconds, check=True)
        except subprocess.SubprocessError as error:
            sys.exit(str(error))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", type=Path, default=ROOT / "out" / "gpu.tar.xz")
    actions = parser.add_subparsers(dest="action", required=True)
    packing, running = actions.add_parser("pack"), actions.add_parser("run")
    packing.add_argument("--python", default="3.12", help="that of the GPU machine")
    packing.add_argument("--also", action="append", default=[], metavar="PACKAGE")
    steps = "metimt, text, speed, umtit, umtit-speed, drawing, or an experiment like rivals"
    running.add_argument("step", help=steps)
    running.add_argument("--out", type=Path, required=True)
    running.add_argument("--rehearse", action="store_true", help="briefly, with the preset debug")
    options = parser.parse_args()
    if options.action == "pack":
        pack(options.bundle, options.python, options.also)
    else:
        run(options.step, options.bundle, options.out, options.rehearse)


if __name__ == "__main__":
    main()
