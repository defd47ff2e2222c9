"""The card of a system's submission, with the commands that make it again."""

import shlex

from timt_baselines.description import Described
from timt_baselines.drawing.rendering import Rendering
from timt_baselines.hub_translator import HubTranslator
from timt_baselines.model import Model
from timt_baselines.ocr_engine import OcrEngine
from timt_baselines.systems import GOLD, RENDER, System
from timt_bench.card import Card
from timt_bench.references import References
from timt_bench.task import load_task, task_names
from timt_data.errors import TimtError


def card_of(system: System, references: References, name: str) -> Card:
    if not 1 <= len(name) <= 120:
        raise TimtError("--name has 1 to 120 characters.")
    task, descriptions = references.task, [model.description for model in system.trained]
    origins = [each.origin for each in descriptions]
    ready_made = len(system.parts) > len(system.models)
    constrained = task and all(
        each.constrained
        and each.task in task_names()
        and load_task(each.task).corpus.get("train") == task.corpus.get("train")
        for each in origins
    )
    data = [each.data for each in origins] + ["its makers' own; no training here"] * ready_made
    parameters = sum(each.parameters for each in system.trained)
    if isinstance(system.translator, HubTranslator):
        parameters += system.translator.parameters
    return Card(
        system=name,
        task=task.name if task else None,
        task_version=task.version if task else None,
        split=references.split,
        parameters=None if isinstance(system.reader, OcrEngine) else parameters,
        training_data="; ".join(dict.fromkeys(data)),
        compute="; ".join(map(_spent, descriptions)) or None,
        track="constrained" if constrained and system.reader and not ready_made else "open",
        bound=None if system.reader else True,
        command=" && ".join(_commands(system, references))[:2000],
    )


def _spent(described: Described) -> str:
    if not (done := described.outcome):
        return "cut short"
    return f"{done.minutes:.1f} minutes on {done.hardware}, {done.steps:,} steps"


def _commands(system: System, references: References) -> list[str]:
    runs = ["RUN"] if len(system.parts) == 1 else ["RECOGNISER", "TRANSLATOR"]
    homes = dict(zip(system.parts, runs, strict=True))
    names = [run if isinstance(part, Model) else part.name for part, run in homes.items()]
    names = [GOLD] * (not system.reader and not system.models) + names
    names += [RENDER] * isinstance(system.drawer, Rendering)
    words = ["timt-baseline", "predict", "+".join(names)]
    words += ["--task", references.name] if references.task else ["--dataset", references.name]
    words += ["--split", references.split] * (references.split != "test")
    words += ["--beam", str(system.beam)] if system.beam else []
    words += ["--early-stopping"] * system.early_stopping
    trainings = []
    for each in system.trained:
        home = homes[each] if isinstance(each, Model) else runs[0]  # a stage that draws
        trainings.append(f"{each.description.origin.command} --out {home}")
    return [*trainings, f"{shlex.join(words)} --out DIR"]
