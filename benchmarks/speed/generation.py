"""Batched, cached generation of pages against one page at a time with no cache."""

import argparse
import statistics
import time
from pathlib import Path

import torch

from timt_baselines import devices
from timt_baselines.drawing.generator import Generating, load_generating
from timt_baselines.model import BATCH
from timt_bench import References
from timt_data.batches import batches
from timt_data.process import KEPT_FOR_TENSORS, tune_memory


def timed(drawer: Generating, texts: list[str], size: int) -> tuple[float, torch.Tensor]:
    """From text to pixels."""
    began, found = time.perf_counter(), []
    for batch in batches(texts, size):
        found.append(drawer.generator.generate(batch, cached=size > 1))
        drawer.tokeniser.decode(found[-1])
    return len(texts) / (time.perf_counter() - began), torch.cat(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--task", default="mtit-multi30k-de-en")
    parser.add_argument("--samples", type=int, default=BATCH)
    options = parser.parse_args()
    tune_memory(KEPT_FOR_TENSORS)
    if not (drawer := load_generating(options.run)):
        parser.error(f"{options.run} has no trained generator")
    texts = References.of_task(options.task).targets[0][: options.samples]
    timed(drawer, texts[:BATCH], BATCH)
    rounds = [(timed(drawer, texts, BATCH), timed(drawer, texts, 1)) for _ in range(3)]
    fast, slow = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
    same = int((rounds[0][0][1] == rounds[0][1][1]).flatten(1).all(1).sum())
    print(f"On {devices.hardware(drawer.generator.device)}:")
    print(f"batched and cached {fast:.1f} a second; one at a time, uncached {slow:.2f}")
    print(f"ratio {fast / slow:.2f}; the same codes for {same} of {len(texts)}")


if __name__ == "__main__":
    main()
