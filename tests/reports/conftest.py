import shutil

import pytest
from playwright.sync_api import sync_playwright

from browsers import QUIET


@pytest.fixture(scope="module")
def browser(require):
    """Playwright runs an event loop in this thread, which must not outlive the tests that use it."""
    program = require(shutil.which("chromium"), "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def browse(browser, tmp_path):
    """Opens HTML from a file. A script error, blocked content or any other request fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(20_000)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: faults.append(message.text))
    context.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(html, before=""):
        file = tmp_path / f"{len(context.pages)}.html"
        file.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.add_init_script(before)
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults
