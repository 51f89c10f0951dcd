"""Real Chromium on a real server. Any console error or refused resource fails the test."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.missing import missing, skip_if_quick
from tests.support.serving import serving

expect.set_options(timeout=30_000)

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="package")
def browser():
    skip_if_quick("browser")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def site(folder_url):
    with serving(folder_url) as address:
        yield address


@pytest.fixture
def errors():
    """What the browser has logged. A test that causes errors on purpose clears them."""
    return []


@pytest.fixture
def open_page(browser, errors):
    """Opens a page in a new profile, which agrees to every question."""
    contexts = []

    def note(message):
        # Chromium itself logs each 4xx reply, which is how a form's mistake reaches the page.
        if (
            message.type == "error"
            and "status of 4" not in message.text
            and "Error Code 4" not in message.text
        ):
            errors.append(message.text)

    def open_page(address, **options):
        contexts.append(browser.new_context(base_url=address, **options))
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(site, open_page):  # in this order, so that the page closes before its server
    return open_page(site)


@pytest.fixture
def example(page):
    """The page of the example classifier, and that classifier's path."""
    created = page.request.post("/classifiers", data={"id": "help", "example": True})
    assert created.status == 201
    assert page.request.post("/classifiers/help/train", timeout=120_000).ok
    page.goto("/classifiers/help")
    return "/classifiers/help"


@pytest.fixture(scope="session")
def accessible():
    axe = Axe()

    def check(page):
        found = axe.run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return check
