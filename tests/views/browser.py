"""Headless Chromium, for the tests and the benchmark."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = [
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as browser:
            yield browser
