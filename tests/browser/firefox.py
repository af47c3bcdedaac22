"""Fixtures that open a file in Firefox.

Playwright can't drive a stock Firefox, so Mozilla's Marionette does. `FirefoxPage` gives it the few
methods of Playwright's page that the shared tests use.
"""

import shutil
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from browser.chromium import DESKTOP

PATIENCE = 30  # seconds
KEYS = {"Shift": "\ue008", "Enter": "\ue007", "Escape": "\ue00c", "Tab": "\ue004"}
NOTE_ERRORS = """() => {
    window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
}"""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return found


class Mouse:
    def __init__(self, driver):
        self.driver = driver

    def _actions(self):
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def move(self, x, y):
        self._actions().pointer_move(round(x), round(y), duration=0).perform()

    def down(self):
        self._actions().pointer_down().perform()

    def up(self):
        self._actions().pointer_up().perform()

    def dblclick(self, x, y):
        self._actions().pointer_move(round(x), round(y), duration=0).click().click().perform()


class Keyboard:
    def __init__(self, driver):
        self.driver = driver

    def down(self, key):
        self.driver.actions.sequence("key", "keyboard").key_down(KEYS.get(key, key)).perform()

    def up(self, key):
        self.driver.actions.sequence("key", "keyboard").key_up(KEYS.get(key, key)).perform()

    def press(self, key):
        self.down(key)
        self.up(key)


class FirefoxPage:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.mouse, self.keyboard = Mouse(driver), Keyboard(driver)
        self.goto, self.go_back = driver.navigate, driver.go_back

    def _find(self, selector):
        return self.driver.find_element("css selector", selector)

    def evaluate(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self.driver.execute_script(script, [argument], sandbox=None)

    def wait_for_selector(self, selector):
        wait_for(lambda: self.driver.find_elements("css selector", selector))

    def click(self, selector):
        self._find(selector).click()

    def fill(self, selector, text):
        self._find(selector).clear()
        self._find(selector).send_keys(text)

    def select_option(self, selector, label):
        options = self._find(selector).find_elements("tag name", "option")
        next(each for each in options if each.get_property("text") == label).click()

    def inner_text(self, selector):
        return self._find(selector).get_property("innerText")

    def is_visible(self, selector):
        return self._find(selector).is_displayed()

    def is_disabled(self, selector):
        return not self._find(selector).is_enabled()

    @contextmanager
    def expect_download(self):
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        download = SimpleNamespace()
        yield download
        # The file is empty until it is whole.
        (file,) = wait_for(lambda: [f for f in self.downloads.glob("*.csv") if f.stat().st_size])
        download.value = SimpleNamespace(path=lambda: file, suggested_filename=file.name)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not on PATH")
    marionette = pytest.importorskip("marionette_driver.marionette")
    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    driver = marionette.Marionette(
        app="fxdesktop",
        bin=program,
        port=0,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
        prefs={
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.sessionhistory.max_total_viewers": 0,  # so that Back loads the page again
        },
    )
    try:
        driver.start_session()
        driver.set_window_rect(**DESKTOP)
        yield FirefoxPage(driver, downloads)
    finally:
        driver.cleanup()


@pytest.fixture
def visit_in_firefox(firefox):
    """Loads a file afresh. The test fails if a script then throws an error."""

    def open_page(file):
        firefox.goto("about:blank")
        firefox.goto(file.as_uri())
        firefox.wait_for_selector("#plot[data-ready]")
        firefox.evaluate(NOTE_ERRORS)
        return firefox

    yield open_page
    firefox.driver.actions.release()
    assert not firefox.evaluate("() => window.faults")
