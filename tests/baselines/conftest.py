import pytest
from baseline_support import LEARNING, PAIRS, trained

from timt_data import Corpus, PageRenderer, build_dataset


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


@pytest.fixture(scope="session")
def tiny_pages(tmp_path_factory):
    """Small pages, most with two lines. Validation is the same as train."""
    folder = tmp_path_factory.mktemp("data") / "pages"
    sizes = {"page.width": 256, "page.height": 160, "page.margin": 12}
    corpus = Corpus({"train": PAIRS, "validation": PAIRS})
    build_dataset(corpus, "en-de", folder, PageRenderer().changed(sizes), workers=1)
    return folder


@pytest.fixture(scope="session")
def umtit(tiny_pages, tmp_path_factory):
    """A run with all three stages."""
    stages = {"tokeniser.size": 192, "tokeniser.train.steps": 200, "generator.train.steps": 160}
    return trained(tmp_path_factory.mktemp("umtit"), tiny_pages, "umtit", LEARNING | stages)
