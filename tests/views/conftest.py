import os

import pytest

import streamdisc as sd
from streamdisc_client import Client
from tests.service.harness import Server
from tests.views.browser import CHROMIUM, chromium
from tests.views.streams import payments


@pytest.fixture(scope="session")
def drifted():
    """A discretizer that has learned the payments. Tests leave it unchanged."""
    d = sd.Discretizer()
    d.learn_many(*payments())
    return d


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A server with a dashboard, and a stream "payments" that tests leave unchanged."""
    flags = "--http", "127.0.0.1:0", "--http-host", "Drift.Example"
    with Server(tmp_path_factory.mktemp("views"), *flags) as server:
        with Client(server.address, timeout=300) as server.client:
            server.client.create_stream("payments")
            server.client.learn("payments", *payments())
            yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script throws, a dialog opens or the page breaks its policy."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield tab
    assert not faults
