"""Training speed with the trainer's own choice of precision, against float32."""

import argparse
import tempfile
import time

from timt_baselines import load_config, load_model, train
from timt_data.process import KEPT_FOR_TENSORS, tune_memory


def measure(options: argparse.Namespace, precision: str) -> float:
    """Sentences a second over the last three quarters of the steps, after the warm-up."""
    times: list[float] = []

    def note(name: str, done: int, total: int | None) -> None:
        if name.startswith("Training"):
            times.append(time.perf_counter())

    overrides = {"train.steps": options.steps, "train.precision": precision}
    overrides |= {"train.checkpoints": 1, "data.validation": 8}
    if not load_config(options.model, options.preset).page:
        overrides |= {"data.paraphrases": "word_dropout"}
    with tempfile.TemporaryDirectory() as out:
        described = train(
            options.model,
            out,
            preset=options.preset,
            task=options.task,
            overrides=overrides,
            stage="translator",
            progress=note,
        )
        parameters = load_model(out).parameters
    warm, done = times[len(times) // 4 :], described.outcome
    assert done
    rate = described.config.train.batch * (len(warm) - 1) / (warm[-1] - warm[0])
    print(
        f"{precision}: {rate:.1f} a second, {done.waiting:.1%} of the time waiting for data; "
        f"{parameters:,} parameters on {done.hardware}",
        flush=True,
    )
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="metimt")
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--task", default="lines-multi30k-en-de")
    parser.add_argument("--steps", type=int, default=300, help="at least 2")
    options = parser.parse_args()
    tune_memory(KEPT_FOR_TENSORS)
    print(f"ratio {measure(options, 'auto') / measure(options, 'float32'):.2f}")


if __name__ == "__main__":
    main()
