"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

PRESETS = "paper, fast (8 minutes on a GPU), cpu (an hour on two cores) or debug."

Task = Annotated[str | None, Option(metavar="NAME", help="A task from `timt-bench tasks`.")]
Dataset = Annotated[Path | None, Option(metavar="DIR", help="A rendered or imported dataset.")]
Preset = Annotated[str, Option(metavar="NAME", help=PRESETS)]
System = Annotated[
    str,
    Argument(
        metavar="RUN|SYSTEM",
        help="A folder that `train` wrote, hf:OWNER/NAME, or RECOGNISER+TRANSLATOR. Ready-made: "
        "rapidocr, tesseract or gold, + mt or a Hub model. A last +render draws the pages.",
    ),
]
Beam = Annotated[int | None, Option(metavar="N", help="Instead of the run's search.beam.")]
EarlyStopping = Annotated[
    bool, Option("--early-stopping", help="End a search once a beam's worth of hypotheses has.")
]
Split = Annotated[str | None, Option(metavar="NAME", help="test, by default.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting, like loss.text=0. Repeatable."),
]
