"""The device, the precision and the loaders that suit this machine."""

import platform
import re
from pathlib import Path

import torch
from loky import cpu_count

from timt_baselines.config import Training


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def uses_bfloat16(train: Training, device: torch.device) -> bool:
    """By default only where the hardware has instructions for it."""
    if train.precision != "auto":
        return train.precision == "bfloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def loader_count(train: Training, device: torch.device, processes: int) -> int:
    """On a CPU, the cores are better spent on the network than on waiting for a loader."""
    if train.workers >= 0:
        return train.workers
    share = int(cpu_count()) // processes
    return min(16, share - 1) if device.type == "cuda" and share > 1 else share // 8


def hardware(device: torch.device, processes: int = 1) -> str:
    """For a card, like `2 threads of AMD EPYC`."""
    if device.type == "cuda":
        return f"{processes} × {torch.cuda.get_device_name(device)}"
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    threads = processes * torch.get_num_threads()
    return (
        f"{threads} CPU thread{'s' * (threads > 1)} ({named[1] if named else platform.machine()})"
    )
