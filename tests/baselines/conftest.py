import pytest
from baseline_support import LEARNING, PAIRS, trained

from timt_data import Corpus, build_dataset


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Validation has the sentences of train, in other pictures."""
    folder = tmp_path_factory.mktemp("data") / "tiny"
    build_dataset(Corpus({"train": PAIRS, "validation": PAIRS}), "en-de", folder, workers=1)
    return folder


@pytest.fixture(scope="session")
def learnt(tiny, tmp_path_factory):
    """Gives the run of a model that has trained on the tiny set."""
    root = tmp_path_factory.mktemp("runs")

    def run(model):
        folder = root / model
        return folder if folder.exists() else trained(folder, tiny, model, LEARNING)

    return run
