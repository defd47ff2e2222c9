"""Batched, cached beam search against one sentence at a time with no cache."""

import argparse
import statistics
import time
from itertools import islice

import torch

from timt_baselines import devices, load_model
from timt_baselines.model import BATCH, Model
from timt_bench import References
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.effects.encode import decode
from timt_data.process import KEPT_FOR_TENSORS, tune_memory


@torch.no_grad()
def timed(model: Model, images: list[Pixels], size: int) -> tuple[float, list[list[int]]]:
    """Both ways encode each picture once."""
    began, found = time.perf_counter(), []
    for batch in batches(images, size):
        found += model.decoded(model.image_memory(batch), cached=size > 1)
    return len(images) / (time.perf_counter() - began), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--task", default="lines-multi30k-en-de")
    parser.add_argument("--samples", type=int, default=256)
    options = parser.parse_args()
    tune_memory(KEPT_FOR_TENSORS)
    model, column = load_model(options.run), References.of_task(options.task).column("source_image")
    images = [decode(image["bytes"]) for image in islice(column, options.samples)]
    timed(model, images[:BATCH], BATCH)
    rounds = [(timed(model, images, BATCH), timed(model, images, 1)) for _ in range(3)]
    fast, slow = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
    same = sum(a == b for a, b in zip(rounds[0][0][1], rounds[0][1][1], strict=True))
    print(f"Beam {model.config.search.beam}, on {devices.hardware(model.device)}:")
    print(f"batched and cached {fast:.1f} a second; one at a time, uncached {slow:.1f}")
    print(f"ratio {fast / slow:.2f}; the same output for {same} of {len(images)}")


if __name__ == "__main__":
    main()
