"""From a model's name, a preset and overrides to a configuration."""

import tomllib
from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

from timt_baselines.config import Config
from timt_data.config import merged, validated
from timt_data.errors import TimtError, suggest

BUDGETS = ("train.minutes", "train.steps")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def model_titles() -> dict[str, str]:
    """By the name that `train` takes."""
    return {name: table["title"] for name, table in _tables()["models"].items()}


def load_config(model: str, preset: str, overrides: Mapping[str, object] | None = None) -> Config:
    """`overrides` are like `{"loss.contrastive": 0.5}`. A budget replaces the preset's."""
    tables = _tables()
    for kind, name in (("model", model), ("preset", preset)):
        if name not in (known := tables[f"{kind}s"]):
            raise TimtError(f"There is no {kind} {name!r}. {suggest(name, known)}")
    layers = [tables["presets"]["paper"], tables["presets"][preset], *_lineage(model, preset)]
    table = reduce(merged, layers)
    if preset != "paper" and table["image"]["backbone"] != "none":
        table = merged(table, tables["help"])
        if table["decoder"]["output"] == "transcript":  # a recogniser has characters, not pieces
            table = merged(table, {"loss": {"pieces": 0}})
    changes = dict(overrides or {})
    if changes.keys() & set(BUDGETS):
        changes = dict.fromkeys(BUDGETS, 0) | changes
    return validated(Config, table, changes, f"{model}, preset {preset}")


def _lineage(model: str, preset: str) -> list[dict[str, Any]]:
    table = _tables()["models"][model]
    own = {key: value for key, value in table.items() if key in Config.model_fields}
    inherited = _lineage(table["extends"], preset) if "extends" in table else []
    return [*inherited, own, table.get(preset, {})]
