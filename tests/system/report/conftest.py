"""One browser and one tab serve all the tests of a file."""

import shutil
from pathlib import Path

import pytest

from tests.support.cli import evaluator

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def tab(takes):
    """While Playwright is open it holds this thread's event loop, so all episodes are played before."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        page, troubles = driver.chromium.launch(executable_path=program, args=QUIET).new_page(offline=True), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: "/report.html" in request.url or troubles.append(request.url))
        yield page, troubles


@pytest.fixture
def report(tab):
    """Opens the report on some runs, or a file. It must log no error and ask for nothing beyond itself."""
    page, troubles = tab
    troubles.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")

    def open_(*arguments, file=None):
        page.goto(Path(file or evaluator("report", *arguments, "--json").json["report"]).resolve().as_uri())
        page.wait_for_selector("#grid thead")
        return page

    yield open_
    assert troubles == []
