"""From a model's name, a preset and overrides to a configuration."""

import tomllib
from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

from timt_baselines.config import Config
from timt_data.config import merged, validated
from timt_data.errors import TimtError, suggest

STAGES = "translator", "tokeniser", "generator"
_BUDGETS = "minutes", "steps"
_FOR_LINES = {
    "image": True,
    "reader": True,
    "encoder": {"width"},
    "data": {"paraphrases", "reverse"},
    "loss": {"contrastive", "image_image", "text_text", "text_image", "temperature", "positives"}
    | {"fiducials", "pieces"},
}


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def model_titles() -> dict[str, str]:
    """By the name that `train` takes."""
    return {name: table["title"] for name, table in _tables()["models"].items()}


def load_config(
    model: str,
    preset: str,
    overrides: Mapping[str, object] | None = None,
    minutes: float | None = None,
) -> Config:
    """`overrides` are like `{"loss.contrastive": 0.5}`. A budget replaces the preset's.

    `minutes` is for each stage.
    """
    table, changes = _table(model, preset), dict(overrides or {})
    for key in changes:
        if _is_unused(table, key):
            raise TimtError(f"{model} has no use for {key}. See `timt-baseline models {model}`.")
    for prefix in ("train", *(f"{stage}.train" for stage in STAGES if stage in table)):
        changes |= {} if minutes is None else {f"{prefix}.minutes": minutes}
        if changes.keys() & (budgets := {f"{prefix}.{name}" for name in _BUDGETS}):
            changes = dict.fromkeys(budgets, 0) | changes
    return validated(Config, table, changes, f"{model}, preset {preset}")


def stage_names(model: str, config: Config, stage: str | None) -> list[str]:
    own = [STAGES[0], *(name for name in STAGES[1:] if getattr(config, name))]
    if stage is not None and stage not in own:
        raise TimtError(f"{model} has no stage {stage!r}. {suggest(stage, own)}")
    return [stage] if stage else own


def settings_of(config: Config) -> dict[str, Any]:
    """Those that the model has a use for."""
    unused: Any = _FOR_LINES if config.page else None
    return config.model_dump(mode="json", exclude=unused, exclude_none=True)


def _is_unused(table: Mapping[str, Any], key: str) -> bool:
    section, _, name = key.partition(".")
    if section in Config.model_fields and section not in table:
        return True
    unused = _FOR_LINES.get(section, ()) if "page" in table else ()
    return unused is True or name in unused  # type: ignore[operator]


def _table(model: str, preset: str) -> dict[str, Any]:
    tables = _tables()
    for kind, name in (("model", model), ("preset", preset)):
        if name not in (known := tables[f"{kind}s"]):
            raise TimtError(f"There is no {kind} {name!r}. {suggest(name, known)}")
    layers = [tables["presets"]["paper"], tables["presets"][preset], *_lineage(model, preset)]
    table: dict[str, Any] = reduce(merged, layers)
    if preset != "paper" and table["image"]["backbone"] != "none":
        table = merged(table, tables["help"])
        if table["decoder"]["output"] == "transcript":  # a recogniser has characters, not pieces
            table = merged(table, {"loss": {"pieces": 0}})
    for stage in table.keys() & STAGES:
        table = merged(merged(table, {stage: {"train": table["train"]}}), {stage: table[stage]})
    return table


def _lineage(model: str, preset: str) -> list[dict[str, Any]]:
    table = _tables()["models"][model]
    own = {key: value for key, value in table.items() if key in Config.model_fields}
    inherited = _lineage(table["extends"], preset) if "extends" in table else []
    helped = table.get("helped", {}) if preset != "paper" else {}
    return [*inherited, own, helped, table.get(preset, {})]
