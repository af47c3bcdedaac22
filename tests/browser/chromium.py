"""Fixtures that open a file in Chromium, through Playwright."""

import shutil

import pytest

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
DESKTOP = {"width": 1300, "height": 1000}


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(chromium):
    """Loads a file afresh. The test fails if the page logs an error or asks for any other file."""
    faults, contexts = [], []

    def note_request(request):
        is_page = request.is_navigation_request() and request.url.startswith("file:")
        if not is_page and not request.url.startswith(("data:", "blob:")):
            faults.append(request.url)

    def open_page(file, **options):
        contexts.append(chromium.new_context(**{"viewport": DESKTOP, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", note_request)
        page.goto(file.as_uri())
        if options.get("java_script_enabled", True) and page.locator("#plot").count():
            page.wait_for_selector("#plot[data-ready]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults, faults
