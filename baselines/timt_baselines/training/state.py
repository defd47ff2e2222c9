"""All that a run needs to go on exactly where it was."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from timt_baselines.checkpoint import save_tensors
from timt_baselines.training.optimisers import Optimisers
from timt_data.errors import TimtError

STATE = "resume.safetensors"


@dataclass
class Tally:
    step: int = 0
    progress: float = 0
    seconds: float = 0
    stepping: float = 0
    """Seconds spent on steps, and then those of them spent waiting for batches."""
    waiting: float = 0
    closing: float = 0
    """Seconds that the last validations and saves will take."""
    samples: int = 0
    checkpoints: int = 0
    averaged: int = 0
    best: float | None = None
    best_step: int = 0


@dataclass
class State:
    """Batches and dropout follow from the seed and the step, so no generator is saved."""

    network: nn.Module
    optimisers: Optimisers
    tally: Tally = field(default_factory=Tally)
    average: dict[str, Tensor] = field(default_factory=dict)

    def add_to_average(self) -> None:
        self.tally.averaged += 1
        for name, value in self.network.state_dict().items():
            if name in self.average and value.is_floating_point():
                self.average[name].lerp_(value.cpu(), 1 / self.tally.averaged)
            else:
                self.average[name] = value.cpu().clone()

    def save(self, folder: Path) -> None:
        parts = {
            "network": self.network.state_dict(),
            "optimisers": self.optimisers.tensors(),
            "average": self.average,
        }
        tensors = {f"{part}/{k}": v for part, table in parts.items() for k, v in table.items()}
        save_tensors(tensors, folder / STATE, {"tally": json.dumps(asdict(self.tally))})

    def load(self, folder: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {"network": {}, "optimisers": {}, "average": {}}
        try:
            with safe_open(folder / STATE, "pt") as file:
                self.tally = Tally(**json.loads(file.metadata()["tally"]))
                for key in file.keys():  # noqa: SIM118 - it is no dict
                    part, _, name = key.partition("/")
                    parts[part][name] = file.get_tensor(key).clone()
            self.network.load_state_dict(parts["network"])
        except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError):
            raise TimtError(f"{folder / STATE} is damaged. Delete it to start again.") from None
        self.optimisers.load(parts["optimisers"])
        self.average = parts["average"]
