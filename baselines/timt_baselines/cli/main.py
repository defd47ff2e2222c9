"""The entry point of `timt-baseline`, and its table of commands."""

import sys

from timt_baselines.cli import training, using
from timt_data.cli.app import new_app, run_app
from timt_data.errors import needs_extra
from timt_data.process import KEPT_FOR_TENSORS

_EXTRA = {"accelerate", "matplotlib", "safetensors", "sklearn", "tensorboard", "tokenizers"}
_EXTRA |= {"torch", "transformers"}

app = new_app("Train the papers' models, and run them on tasks and on your own images.")
for command in (
    training.models,
    training.train,
    using.predict,
    using.translate,
    using.score_pages,
    training.paraphrase,
    using.plot,
    training.experiment,
):
    app.command()(command)


def main() -> None:
    try:
        run_app(app, KEPT_FOR_TENSORS)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        sys.exit(f"Error: This {needs_extra('baselines')}")
