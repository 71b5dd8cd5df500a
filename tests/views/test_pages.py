"""The report and the dashboard, in a real browser."""

import re
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import streamdisc as sd
from streamdisc.report import Report
from streamdisc_client import Client
from tests.service.harness import Server
from tests.views.streams import boundary

NAMES = ["<script>alert(1)</script>", "</script><!--", "__proto__", "$script &amp; '\"\u2028"]
CLASSES = ["<script>alert(2)</script>", '"><img src=x onerror=alert(3)>']

expect.set_options(timeout=30_000)


@pytest.fixture
def show(page, tmp_path):
    def open_report(d, **options):
        Report(d.engine, **options).save(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".verdict")).to_be_visible()

    return open_report


def point(page, across, down):
    """A place on the plot, as shares of its width and height."""
    box = page.locator(".u-over").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def ink(page, across, down):
    """How much redder than blue the plot is there."""
    script = """([x, y]) => {
        const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
        const [r, , b] = canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data;
        return r - b;
    }"""
    return page.evaluate(script, point(page, across, down))


def visit_every_screen(page):
    for tab in ("Compare versions", "Alerts", "Drift"):
        button = page.locator("#tabs button", has_text=tab)
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#status .major")).to_have_count(0)
        text = page.locator("main").inner_text()
        assert not any(word in text for word in ("NaN", "undefined", "null", "[object"))
        yield text


def test_the_first_screen_says_which_when_how_far_and_whether_it_matters(page, show, drifted):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(drifted)
    alert = next(alert for alert in drifted.alerts if alert.attribute == "amount")
    expect(page.locator(".verdict")).to_contain_text("3 of 10 attributes have drifted: amount")
    move = drifted.drift().baseline["amount"].largest_move
    for text in ("Major", f"Row {alert.examples:,}", f"+{move:.3g}", "Cost of the old cuts"):
        expect(page.locator(".detail").get_by_text(text).first).to_be_in_viewport()
    expect(page.locator("canvas")).to_be_in_viewport(ratio=1)
    assert len(requests) == 1


def test_the_chart_shows_the_boundary_moving_and_zooms(page, show):
    d = sd.Discretizer()
    for at in (0.3, 0.7):
        d.learn_many(*boundary(at))
    show(d)
    page.get_by_role("button", name="high", exact=True).click()
    assert ink(page, 0.25, 0.5) * ink(page, 0.75, 0.5) < 0  # "high" before, and not after
    page.mouse.move(*point(page, 0.9, 0.5))
    expect(page.locator(".tip")).to_contain_text(f"≤ {d.version.cuts['x'][0]:.4g}low100%")

    page.mouse.move(*point(page, 0.1, 0.5))
    page.mouse.down()
    page.mouse.move(*point(page, 0.3, 0.5), steps=3)
    page.mouse.up()
    expect(page.get_by_role("button", name="All rows")).to_have_attribute("aria-pressed", "false")
    assert ink(page, 0.25, 0.5) * ink(page, 0.95, 0.5) > 0


def test_search_choice_and_the_back_button(page, show, drifted):
    show(drifted)
    page.get_by_label("Find an attribute").fill("DEVICE")
    expect(page.locator(".ranking tbody tr")).to_have_count(1)
    page.locator(".ranking button").press("Enter")
    expect(page.locator(".finding")).to_contain_text("Missing values went from 0%")
    expect(page.locator(".bin").last).to_have_text("missing")
    page.go_back()
    expect(page.locator(".detail h1")).to_have_text("amount")


def test_a_report_compares_versions_in_either_order_of_choosing(page, show, drifted):
    show(drifted)
    page.get_by_role("button", name="Compare versions").click()
    expect(page.locator(".detail h1")).to_have_text(re.compile("amount|distance_km"))
    page.locator("select[name=new]").select_option("1")
    expect(page.locator("main")).to_contain_text("Choose an older version")
    page.locator("select[name=old]").select_option("1")
    page.locator("select[name=new]").select_option(str(drifted.version.number))
    expect(page.locator(".detail h2")).to_have_text("Both versions in the bins of version 1")


def assert_names_are_text(page):
    expect(page.locator(".detail h1")).to_have_text(NAMES[0])
    assert sorted(page.locator(".ranking .name").all_text_contents()) == sorted(NAMES)
    page.locator(".u-over").hover()
    expect(page.locator(".tip")).to_be_visible()
    for text in visit_every_screen(page):
        assert NAMES[0] in text and any(label in text for label in CLASSES)
    assert page.locator("script").count() == 2 and not page.locator("img").count()


@pytest.mark.parametrize("notebook", [False, True])
def test_names_are_text_in_a_report(page, show, notebook):
    d = sd.Discretizer()
    for at in (0.3, 0.7):
        d.learn_many(*boundary(at, names=NAMES, classes=CLASSES))
    d.engine.history.tag(NAMES[0], 1)
    title = f"</title>{NAMES[0]}"
    if notebook:
        page.set_content(Report(d.engine, title)._repr_html_())
        assert page.evaluate("document.querySelector('iframe').contentDocument") is None
        page = page.frame_locator("iframe")
    else:
        show(d, title=title)
    expect(page.locator("#place .name")).to_have_text(title)
    assert_names_are_text(page)


def test_names_are_text_on_the_dashboard(page, served):
    served.client.create_stream("names")
    for at in (0.3, 0.7):
        served.client.learn("names", *boundary(at, names=NAMES, classes=CLASSES))
    page.goto(f"http://{served.http}/")
    page.get_by_text(NAMES[0]).click()
    assert_names_are_text(page)
    page.goto(f"http://{served.http}/#stream={quote(NAMES[0])}")
    expect(page.locator("main")).to_have_text(f"There is no stream '{NAMES[0]}'")


def odd_streams():
    random = np.random.default_rng(0)
    x = random.random(3000)
    yield "no rows", {}, [], []
    yield "one row", {}, [1.0], ["a"]
    yield "one class", {}, x, ["a"] * 3000
    yield "all missing", {}, x * np.nan, x > 0.5
    yield "cuts but no rows", {"cuts": {"x": [1, 2]}}, [], []
    yield "huge", {}, (2 * x - 1) * 1.7e308, x > 0.5
    yield "tiny", {}, x * 1e-310, x > 0.5
    yield "timestamps", {}, 1.7e18 + x * 1e6, x > 0.5
    yield "neighbours", {}, 1 + (x > 0.5) * 2.0**-52, x > 0.5
    yield "infinite", {}, np.where(x > 0.5, np.inf, -np.inf), x > 0.5
    yield "many classes", {}, x, (x * 40).astype(int)
    yield "special", {"special": {"x": [-999]}}, np.where(x < 0.1, -999, x), x > 0.5
    yield "text", {}, np.where(x > 0.5, "u", "v"), x > 0.5
    yield "joint", {"algorithm": "chi2"}, x, x > 0.5


@pytest.mark.parametrize("case", list(odd_streams()), ids=lambda case: case[0])
def test_odd_streams_are_shown(page, show, case):
    _, settings, x, y = case
    d = sd.Discretizer(**settings)
    if len(y):
        d.learn_many(pd.DataFrame({"x": x}), y)
    show(d)
    assert all(list(visit_every_screen(page)))


def test_a_phone_needs_no_sideways_scrolling(page, show, drifted):
    page.set_viewport_size({"width": 390, "height": 800})
    show(drifted)
    for _ in visit_every_screen(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_dashboard_compares_any_number_or_tag(page, served):
    served.client.tag("payments", "launch", 3)
    page.goto(f"http://{served.http}/#stream=payments&screen=compare")
    typed = page.get_by_label("From number or tag")
    for text, shown in [("launch", "bins of version 3"), ("999", "has not been published")]:
        typed.fill(text)
        typed.press("Enter")
        expect(page.locator("main")).to_contain_text(shown)


def test_the_dashboard_follows_a_stream_and_says_when_it_cannot(page, tmp_path):
    token = "0123456789abcdef"
    (tmp_path / "tokens").write_text(f"write {token}")
    flags = "--http", "127.0.0.1:0", "--tokens", tmp_path / "tokens"
    with Server(tmp_path, *flags) as server, Client(server.address, token) as client:
        client.create_stream("s")
        client.learn("s", *boundary(0.3))
        client.pin("s")
        page.goto(f"http://me:{token}@{server.http}/#stream=s")
        expect(page.locator(".verdict")).to_contain_text("No drift alert is open")
        client.learn("s", *boundary(0.7))
        expect(page.locator(".verdict")).to_contain_text("1 of 2 attributes has drifted: x")
        expect(page.locator(".detail")).to_contain_text("is pinned, so the newer cuts")
        assert server.stop() == 0
        expect(page.locator("#status")).to_contain_text("Not updated since")
