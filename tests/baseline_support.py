"""What the tests of the models share."""

import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

from timt_baselines import load_config, train
from timt_baselines.data.material import load_material
from timt_baselines.description import Origin
from timt_baselines.training.stage import Job
from timt_baselines.training.translator_stage import TranslatorStage
from timt_data import read_rows
from timt_data.effects.encode import decode
from timt_data.progress import no_progress

BASELINE = [str(Path(sys.executable).with_name("timt-baseline"))]

# Model-written.
PAIRS = [
    ("A dog runs home.", "Ein Hund läuft heim."),
    ("Two cats sleep.", "Zwei Katzen schlafen dort."),
    ("The mill is old.", "Die Mühle ist alt."),
    ("We buy fresh milk.", "Wir kaufen frische Milch."),
    ("It rains today.", "Heute regnet es stark."),
    ("Open the door!", "Mach die Tür auf!"),
    ("My bike is red.", "Mein Rad ist rot."),
    ("Who sings so well?", "Wer singt so gut?"),
]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
LEARNING = {"train.steps": 100, "train.checkpoints": 1}


def baseline(*arguments, **options):
    command = [*BASELINE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


def trained(out, dataset, model="metimt", overrides=None, **options):
    train(model, out, preset="debug", dataset=dataset, overrides=overrides, **options)
    return out


def untrained(dataset, model="metimt", overrides=None, preset="debug", text=()):
    """A model and its batches."""
    made, lesson = with_lesson(dataset, model, overrides, preset, text)
    return made, lesson.batches


def with_lesson(dataset, model, overrides=None, preset="debug", text=()):
    config = load_config(model, preset, overrides)
    material = load_material(None, dataset, config, no_progress)
    about = {"task": None, "data": "", "constrained": False, "digest": "", "command": ""}
    origin = Origin(model=model, preset=preset, seed=0, **about)
    stage = TranslatorStage(Job(Path(), config, material, text, origin, (0, 1), no_progress))
    torch.manual_seed(0)
    made = stage.new()
    return made, stage.lesson(made)


def pictures(dataset, split="train", side="source"):
    return [decode(row[f"{side}_image"]["bytes"]) for row in read_rows(dataset, split)]


def same_weights(one, other):
    a, b = load_file(one), load_file(other)
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)
