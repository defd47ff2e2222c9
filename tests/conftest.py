import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# Test processes share the cores, and PyTorch's threads would spin while they wait for one.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests run in one process, since they share trained models and built tasks."""
    for item in items:
        # The manual's leaderboard needs every task, as does a test in `bench`.
        folder = "bench" if item.name.endswith("[leaderboard.md]") else item.path.parent.name
        if folder != "docs":  # these are slow, and even out the load
            item.add_marker(pytest.mark.xdist_group(folder))


@pytest.fixture(scope="session", autouse=True)
def _private_caches(tmp_path_factory):
    os.environ["TIMT_CACHE"] = str(tmp_path_factory.mktemp("timt-cache"))
    os.environ["HF_DATASETS_CACHE"] = str(tmp_path_factory.mktemp("datasets-cache"))
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"


@pytest.fixture(scope="session")
def mirror():
    folder = os.environ.get("TIMT_MIRROR", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real corpora: set TIMT_MIRROR to a folder that holds them")
    return Path(folder)


@pytest.fixture(scope="session")
def samples(mirror):
    """A mirror that also has the files which are no named corpus."""
    if not all((mirror / name).is_dir() for name in ("formats", "tatoeba")):
        pytest.skip("needs the folders formats and tatoeba in TIMT_MIRROR")
    return mirror


@pytest.fixture(scope="session")
def ocr():
    from timt_data.ocr.rapid import RapidReader

    return RapidReader()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """An offline tab. `page.problems` lists its script errors, dialogs and network requests."""
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.problems = problems = []
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        yield tab
