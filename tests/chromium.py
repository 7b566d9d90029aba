"""A real browser, for the tests and the benchmark of the web pages."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
PATH = next(filter(None, map(shutil.which, NAMES)), None)


@contextlib.contextmanager
def launched():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PATH, args=["--disable-gpu"])
        with contextlib.closing(browser):
            yield browser
