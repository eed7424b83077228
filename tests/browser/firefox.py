"""A rater in the system's Firefox. Playwright drives only a build of its own, so Selenium does."""

import shutil
import sys
from contextlib import contextmanager

import pytest

from tests.browser.steps import LAYOUT_FAULTS
from tests.running_site import wait_for

_CURRENT_ITEM = """
    const ready = "#work:not([inert], [hidden]) [data-assignment], #ending:not([hidden])";
    const found = document.querySelector(ready);
    return found && (found.dataset.assignment ?? "end");
"""


@contextmanager
def running_firefox():
    webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed.")
    browser = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver") or shutil.which(f"{sys.prefix}/gecko/bin/geckodriver")
    if not browser or not driver:
        pytest.skip(f"{'geckodriver' if browser else 'Firefox'} is not installed.")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.enable_bidi = True  # For script errors, and for a viewport as narrow as a phone's.
    # Without a screen, Firefox would tell the page that there is no mouse.
    for pointers in ("primary", "all"):
        options.set_preference(f"ui.{pointers}PointerCapabilities", 6)
    # Given both paths, Selenium never starts its manager, which downloads and reports.
    options.binary_location = browser
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        yield Rater(firefox, webdriver)


class Rater:
    def __init__(self, driver, webdriver):
        self.driver, self.keys = driver, webdriver.Keys
        self.actions = lambda: webdriver.ActionChains(driver, duration=0)
        self.errors = []
        driver.script.add_javascript_error_handler(self.errors.append)

    def resize(self, width, height):
        tab, viewport = self.driver.current_window_handle, {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=tab, viewport=viewport)
        self.driver.execute_async_script("requestAnimationFrame(arguments[0])")

    def open(self, link):
        self.driver.get(link)
        return self.item()

    def reload(self):
        item = self.item()
        self.driver.refresh()
        assert self.item() == item

    def item(self):
        """Waits until the rater can work. Returns the item's id, or "end"."""
        return wait_for(lambda: self.driver.execute_script(_CURRENT_ITEM), "an item", 120)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.driver.execute_script(script, selector)

    def click(self, selector, text=""):
        index = next(i for i, own in enumerate(self.texts(selector)) if text in own)
        target = self.all(selector)[index]
        # Selenium alone would take what is under the footer to be in view.
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", target)
        target.click()

    def type(self, *keys):
        self.actions().send_keys(*keys).perform()

    def drag(self, first, last):
        """From just inside the left edge of one element to just inside the right of another."""
        left, right = 1 - first.size["width"] / 2, last.size["width"] / 2 - 1
        actions = self.actions().move_to_element_with_offset(first, left, 0).click_and_hold()
        actions.move_to_element(last).move_to_element_with_offset(last, right, 0)
        actions.release().perform()

    def move_on(self, action):
        item = self.item()
        action()
        wait_for(lambda: self.item() != item, "the next item", 120)

    def save_by_key(self):
        self.move_on(lambda: self.type(self.keys.ENTER))

    def save_by_click(self):
        self.move_on(lambda: self.click("#submit"))

    def layout_faults(self):
        return self.driver.execute_script(f"const check = {LAYOUT_FAULTS}; return check();")
