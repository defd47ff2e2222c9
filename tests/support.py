"""What several test files share."""

import json
import subprocess
import sys
from pathlib import Path
from random import Random

import cv2
import numpy as np

from timt_data import Corpus, LineRenderer, PageRenderer, build_dataset, load_recipe, read_rows
from timt_data.corpus.named import named_corpus
from timt_data.languages import language, parse_pair
from timt_data.typeset.catalogue import font_catalogue
from timt_data.typeset.characters import Text
from timt_data.typeset.fontset import FontSet
from timt_data.typeset.raster import set_line
from timt_data.typeset.shaping import Paragraph

COMMAND = [str(Path(sys.executable).with_name("timt-render"))]
BENCH = [str(Path(sys.executable).with_name("timt-bench"))]
UNDEGRADED = {"degrade.blur": 0, "degrade.noise": 0, "degrade.jpeg_share": 0}
LEVEL = {"warp.skew": 0, "warp.perspective_share": 0, "warp.wave_share": 0}
FLAT_GROUND = {"background.photo_share": 0, "background.procedural": "plain"}

# Model-written, one for each script of the default install.
SENTENCES = {
    "en": "Quick jays fly over the old mill.",
    "vi": "Ẫm thực đường phố rất ngon.",
    "ru": "Поезд отправляется в семь часов.",
    "el": "Το πλοίο φεύγει στις επτά.",
    "zh": "火车七点出发，请提前到站。",
    "ja": "電車は七時に出発します。",
    "ko": "기차는 일곱 시에 출발합니다.",
    "ar": "يغادر القطار في الساعة السابعة.",
    "he": "הרכבת יוצאת בשעה שבע.",
    "hi": "रेलगाड़ी सात बजे स्टेशन से चलती है।",
    "th": "รถไฟออกจากที่นี่เวลาเจ็ดโมง",
}


def sample(pair="en-de"):
    return [tuple(row) for row in named_corpus("sample", parse_pair(pair)).splits["train"]]


def face(name):
    return next(face for face in font_catalogue().faces if face.name == name)


def paragraph(text, lang="en", font="Arimo Regular", fonts=None):
    return Paragraph(Text(text, language(lang)), face(font), fonts or FontSet())


def ink(text, lang="en", font="Arimo Regular", size=40):
    return set_line(paragraph(text, lang, font), size)


def lines(overrides=None, recipe="lines", **options):
    return LineRenderer(load_recipe(recipe, overrides), **options)


def posters(overrides=None, **options):
    return PageRenderer(load_recipe("poster", overrides), **options)


def inside(quads, shape):
    """Which pixels lie in any of the quads."""
    filled = np.zeros(shape[:2], np.uint8)
    for quad in quads:
        corners = (np.reshape(quad, (4, 2)) - 0.5) * 16
        cv2.fillConvexPoly(filled, corners.round().astype(np.int32), 1, shift=4)
    return filled > 0


def write_video(path, frames, rate=10):
    height, width, _ = frames[0].shape
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (width, height))
    for frame in frames:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def write_subtitles(path, cues):
    blocks = (
        f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{t}\n".replace(".", ",", 2)
        for n, (a, b, t) in enumerate(cues, 1)
    )
    path.write_text("\n".join(blocks), "utf-8-sig", newline="\r\n")
    return path


def ink_of(picture):
    """Where a picture on a plain ground differs from it in luma."""
    grey = np.asarray(picture.image.convert("L")).astype(int)
    return np.abs(grey - grey[0, 0]) > 12


def build(out, pairs=None, pair="en-de", renderer=None, **options):
    corpus = Corpus({"train": sample()[:12] if pairs is None else pairs})
    return build_dataset(corpus, pair, out, renderer, **{"workers": 1, **options})


def column(folder, name, split=None):
    return [row[name] for row in read_rows(folder, split, [name])]


def rejected(folder):
    with (folder / "rejected.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def write_sides(folder, pairs, names=("a.en", "a.de")):
    paths = [folder / name for name in names]
    for path, side in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_bytes("".join(f"{line}\n" for line in side).encode())
    return paths


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def bench(*arguments, **options):
    command = [*BENCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def write_records(path, records):
    return write_lines(path, map(json.dumps, records))


def write_submission(folder, references, card=None, **fields):
    rows = zip(references.ids, *fields.values(), strict=True)
    write_records(
        folder / "outputs.jsonl", (dict(zip(["id", *fields], r, strict=True)) for r in rows)
    )
    if card is not None:
        values = {"system": folder.name, "task": references.name, "task_version": 1, **card}
        write_lines(folder / "card.toml", (f"{k} = {json.dumps(v)}" for k, v in values.items()))
    return folder


def worn(texts, share, seed=0):
    """The texts with about that share of their words lost."""
    random = Random(seed).random
    return [" ".join(word for word in text.split() if random() >= share) for text in texts]


def showing_modules(package):
    """A script that runs the package's command, and then prints the modules that it loaded."""
    imports = f"import sys\nfrom {package}.cli.main import main"
    return f"{imports}\ntry: main()\nfinally: print(*sys.modules)"
