"""Chromium and Firefox behind one small interface, by WebDriver: Playwright cannot drive a stock Firefox."""

import base64
import csv
import shutil
from contextlib import contextmanager

import pypdfium2
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from helpers import wait_until

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
#: A small laptop's window, less the browser's own bars.
WINDOW = {"width": 1366, "height": 650}
_KEYS = {"Enter": Keys.ENTER, "Escape": Keys.ESCAPE, "Down": Keys.DOWN, "Up": Keys.UP}


@contextmanager
def launched(name, folder, require):
    """Files that it downloads go to `folder`."""
    driver = {"chromium": _chromium, "firefox": _firefox}[name](str(folder), require)
    try:
        yield Browser(driver, folder)
    finally:
        driver.quit()


def _chromium(downloads, require):
    options = webdriver.ChromeOptions()
    options.binary_location = require(shutil.which("chromium"), "Chromium on PATH")
    options.enable_bidi = True
    for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", *QUIET]:
        options.add_argument(argument)
    many_downloads = {"profile.default_content_setting_values.automatic_downloads": 1}
    options.add_experimental_option("prefs", {"download.default_directory": downloads} | many_downloads)
    service = webdriver.ChromeService(require(shutil.which("chromedriver"), "chromedriver on PATH"))
    return webdriver.Chrome(options, service)


def _firefox(downloads, require):
    options = webdriver.FirefoxOptions()
    options.binary_location = require(
        shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox on PATH"
    )
    options.enable_bidi = True
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", downloads)
    options.set_preference("browser.download.alwaysOpenPanel", False)
    service = webdriver.FirefoxService(require(shutil.which("geckodriver"), "geckodriver on PATH"))
    return webdriver.Firefox(options, service)


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self._downloads = driver, downloads
        #: Script errors, which fail a test.
        self.faults = []
        driver.script.add_javascript_error_handler(self.faults.append)
        self._fit()

    def open(self, url):
        self.driver.get(url)
        return self

    @contextmanager
    def other_tab(self):
        """Within the block, the same page is used in a second tab."""
        first, url = self.driver.current_window_handle, self.driver.current_url
        self.driver.switch_to.new_window("tab")
        self._fit()
        self.open(url)
        yield
        self.driver.close()
        self.driver.switch_to.window(first)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def each(self, selector, expression):
        """`expression` for each `node` that the selector finds."""
        return self.run(
            f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})", selector
        )

    def texts(self, selector):
        """Of what is displayed."""
        texts = self.each(selector, "node.checkVisibility() ? node.textContent : null")
        return [" ".join(text.split()) for text in texts if text is not None]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def is_in_view(self, selector):
        """Whether there is such a thing, and nothing cuts off or covers the top or the bottom of any."""
        seen = self.each(
            selector,
            """{
                const { left, top, width, bottom } = node.getBoundingClientRect();
                const isOnTop = y => node.contains(document.elementFromPoint(left + width / 2, y));
                return isOnTop(top + 1) && isOnTop(bottom - 1);
            }""",
        )
        return bool(seen) and all(seen)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, keys):
        self.type("".join(_KEYS.get(key, key) for key in keys.split()))

    def type(self, text):
        self.actions().send_keys(text).perform()

    def hold(self, key):
        """chromedriver, unlike a keyboard, does not say that a key repeats."""
        if self.driver.name == "firefox":
            key = _KEYS.get(key, key)
            self.actions().key_down(key).key_down(key).key_down(key).key_up(key).perform()
            return
        event = {"key": key, "text": "\r" if key == "Enter" else key}
        for kind, repeats in [("keyDown", False), ("keyDown", True), ("keyDown", True), ("keyUp", False)]:
            self.driver.execute_cdp_cmd(
                "Input.dispatchKeyEvent", event | {"type": kind, "autoRepeat": repeats}
            )

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def downloaded(self, keys, to):
        """Press these keys, and move the file that they download."""
        self.press(keys)

        def is_whole():
            files = list(self._downloads.iterdir())
            return [file.suffix for file in files] == [".csv"] and files[0].stat().st_size

        wait_until(is_whole, 30)
        (file,) = self._downloads.iterdir()
        return file.rename(to / f"{len(list(to.iterdir()))}-{file.name}")

    def printed(self):
        """The text on each sheet of paper."""
        document = pypdfium2.PdfDocument(base64.b64decode(self.driver.print_page()))
        return [" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in document]

    def _fit(self):
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=WINDOW)


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))
