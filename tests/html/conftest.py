import shutil

import pytest
from playwright.sync_api import sync_playwright


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser(request):
    if request.config.getoption("--in-process"):
        pytest.skip("it starts a program")
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        # The page needs no graphics card, and emulating one costs time.
        flags = ["--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def visit(tab, tmp_path):
    """Open a page from a file. It must ask for nothing else, and log no error."""
    opened, requested, errors = [], [], []
    listeners = {
        "request": lambda request: requested.append(request.url.partition("#")[0]),
        "pageerror": lambda error: errors.append(error.message),
        "console": lambda message: errors.append(message.text),
    }

    def visit(html, address=""):
        file = tmp_path / f"{len(opened)}.html"
        file.write_text(html, "ascii")
        opened.append(file.as_uri())
        tab.goto(file.as_uri() + address)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    size = tab.viewport_size
    yield visit
    tab.evaluate("localStorage.clear()")
    tab.set_viewport_size(size)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (set(requested), errors) == (set(opened), [])
