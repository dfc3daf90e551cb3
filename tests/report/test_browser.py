"""The page in headless Chromium. A test that uses `tab` also fails on a console error or a request."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from report.kit import page_of, raising, rehearsal_of
from scheduler.kit import HOURLY, batch, scheduled, taking
from support import add_accounts, org_with

from sfsim.analysis import tune
from sfsim.check.results import BreakingPoint, JobCheck, JobKind, Location, UsagePoint, Verdict
from sfsim.report.document import Line, Table, Tone
from sfsim.report.html.check import write_check_page
from sfsim.report.html.content import ExpectationRow
from sfsim.report.html.file import mark_outdated

NAME = "</script><b>x"
MESSAGE = '<a href="x">&amp; %{x}<br><!-- $y$'


@pytest.fixture(scope="module")
def browser():
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = os.environ.get("SFSIM_CHROMIUM") or next(on_path, None)
    if not program:
        pytest.skip("no Chromium on PATH, and SFSIM_CHROMIUM does not name one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Every kind of section, over the night on which New York's clocks go back."""
    jobs = scheduled(raising(MESSAGE)), batch()
    org = org_with(*jobs, now="2027-11-06T22:30", timezone="America/New_York")
    add_accounts(org, 3)
    org.schedule(NAME, HOURLY, jobs[0].__name__)
    org.inject("abort", job=NAME, at="2027-11-07T04:30")
    org.run_batch("Batch", size=1)
    org.advance("8h")
    org.trace.transactions[:] = map(renamed, org.trace.transactions)
    rehearsal = rehearsal_of(
        org,
        checks=[ExpectationRow(NAME, False, NAME, NAME, NAME)],
        description=f"{NAME} \u202e \ud800",
        details=[NAME, f"`{NAME}`", Line(NAME), Table([NAME], [[NAME]])],
        tunings=[tune(org, "Batch", sizes=[2, 1])],
    )
    rehearsal = replace(rehearsal, title=NAME, verdict=Line(NAME, Tone.BAD))
    return page_of(tmp_path_factory.mktemp("report"), rehearsal).path


def renamed(trace):
    """No class can have such a name, but the page must not rely on that."""
    return replace(trace, origin=replace(trace.origin, class_name=NAME)) if trace.failure else trace


@pytest.fixture
def tab(browser, report):
    with opened(browser, report) as page:
        yield page


@contextmanager
def opened(browser, report, width=1280, **options):
    """In a zone that is not the org's."""
    page = browser.new_page(viewport={"width": width, "height": 900}, timezone_id="Asia/Tokyo", **options)
    errors, requests = [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.locator(".timeline").scroll_into_view_if_needed()
    page.locator(".timeline .xtick").first.wait_for(state="attached")
    yield page
    page.close()
    assert (errors, requests) == ([], [report.as_uri()])


def crosses(tab):
    return tab.locator(".timeline .scatterlayer .trace").last.locator(".point")


def ticks(tab):
    return tab.locator(".timeline .xtick").all_text_contents()


def test_every_chart_is_drawn_and_text_stays_text(tab):
    for summary in tab.locator(".jobs details:not([open]) summary").element_handles():
        summary.click()
    for chart in tab.locator(".chart").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".scatterlayer .trace").first).to_be_attached()
    assert tab.title() == f"{NAME} · sfsim"
    assert tab.locator(".lede").inner_text() == NAME + r" \u202e \ud800"
    assert tab.locator("b", has_text="x").count() == 0
    assert "default-src 'none'" in tab.locator("meta[http-equiv]").get_attribute("content")

    assert f"“{NAME}”" in "".join(tab.locator(".timeline .annotation-text").all_text_contents())

    crosses(tab).first.hover(force=True)
    expect(tab.locator(".tooltip")).to_contain_text(f"{NAME} · scheduled · Failed2027-11-06 23:00:00 EDT")
    expect(tab.locator(".tooltip")).to_contain_text(MESSAGE)


def test_the_timeline_keeps_the_orgs_clock_and_zooms(tab):
    whole = ticks(tab)
    assert whole[:5] == ["23:006 Nov EDT", "00:007 Nov EDT", "01:00", "01:007 Nov EST", "02:00"]

    area = tab.locator(".timeline .nsewdrag").bounding_box()
    tab.mouse.move(area["x"] + area["width"] * 0.38, area["y"] + 10)
    tab.mouse.down()
    tab.mouse.move(area["x"] + area["width"] * 0.5, area["y"] + 10, steps=3)
    tab.mouse.up()
    expect(tab.locator(".timeline .xtick", has_text="01:55")).to_be_visible()
    assert ticks(tab)[ticks(tab).index("01:55") + 1] == "01:007 Nov EST"

    tab.get_by_role("button", name="Show all").click()
    assert ticks(tab) == whole
    tab.get_by_role("button", name="Zoom in").click()
    assert "01:30" in ticks(tab)


def test_it_fits_a_phone_and_paper(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    for chart in tab.locator(".chart:visible").all():
        chart.scroll_into_view_if_needed()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.pdf()
    assert tab.locator(".chart:visible:not(:has(svg))").count() == 0


def test_an_outdated_report_says_so(browser, report, tmp_path):
    copy = shutil.copy(report, tmp_path / "copy.html")
    page = browser.new_page(java_script_enabled=False)
    page.goto(copy.as_uri())
    expect(page.get_by_text("Out of date")).to_be_hidden()
    mark_outdated(copy)
    page.reload()
    expect(page.get_by_text("Out of date")).to_be_visible()


LONG_ERROR = "unable to obtain exclusive access to this record " * 4


@pytest.fixture(scope="module")
def one_lane(tmp_path_factory):
    """30 chunks, of which the 12th fails. Each makes as many queries as its number."""

    def execute(txn, scope):
        taking(40)(txn)
        for _ in range(scope[0]):
            txn.query("SELECT Id FROM User")
        if scope == [12]:
            raising(LONG_ERROR)(txn)

    org = org_with(batch(start=lambda txn: list(range(1, 31)), execute=execute))
    job_id = org.run_batch("Batch", size=1).job_id
    return page_of(tmp_path_factory.mktemp("lane"), rehearsal_of(org)).path, job_id


def test_a_pointer_gets_an_error_that_is_taller_than_the_chart(browser, one_lane):
    with opened(browser, one_lane[0]) as tab:
        crosses(tab).first.hover(force=True)
        expect(tab.locator(".tooltip")).to_contain_text(LONG_ERROR.strip())
        expect(tab.locator(".tooltip")).to_be_in_viewport(ratio=1)
        crosses(tab).first.click(force=True)
        expect(tab.locator(".reading")).to_contain_text("Batch · chunk 12 · Failed")


def test_a_tap_reads_one_transaction(browser, one_lane):
    with opened(browser, one_lane[0], 360, has_touch=True, is_mobile=True) as tab:
        crosses(tab).first.tap(force=True)
        for text in ("chunk 12", f"Job {one_lane[1]}", "SOQL queries: 12 of 200", LONG_ERROR.strip()):
            expect(tab.locator(".reading")).to_contain_text(text)
        assert crosses(tab).first.bounding_box()["y"] < tab.locator(".reading").bounding_box()["y"]
        tab.get_by_role("button", name="Next mark").tap()
        expect(tab.locator(".reading")).to_contain_text("chunk 13 · Ran")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_the_keyboard_goes_from_a_finding_through_the_marks_and_the_limits_follow(browser, one_lane):
    with opened(browser, one_lane[0]) as tab:
        reading, limit_ticks = tab.locator(".reading"), tab.locator(".limit").first.locator(".xtick")
        for key in ("Tab", "Tab", "Enter"):  # the finding, and then its link
            tab.keyboard.press(key)
        expect(reading).to_contain_text("chunk 12 · Failed")
        expect(tab.locator(".showing")).to_contain_text("Batch had 1 chunk fail")
        expect(tab.locator(".timeline .scatterlayer .trace").first.locator(".point")).to_have_count(2)
        expect(limit_ticks.first).to_have_text("12chunk")
        for key, text in (
            ("ArrowRight", "chunk 13"),
            ("End", "finish"),
            ("ArrowLeft", "SOQL queries: 30 of"),
        ):
            tab.keyboard.press(key)
            expect(reading).to_contain_text(text)
        tab.keyboard.press("Escape")
        expect(reading).to_be_hidden()
        tab.get_by_role("button", name="Show all").click()
        expect(tab.locator(".showing")).to_be_hidden()
        expect(limit_ticks.first).to_have_text("start")


def test_up_and_down_change_the_lane(tab):
    tab.locator(".timeline").focus()
    for key, text in (("ArrowRight", "Batch"), ("ArrowUp", f'Scheduled "{NAME}"'), ("ArrowDown", "Batch")):
        tab.keyboard.press(key)
        expect(tab.locator(".reading")).to_contain_text(text)


def test_a_checks_page_shows_its_curve_and_its_guilty_line_as_text(browser, tmp_path):
    guilty = Location(NAME, 2, NAME)
    points = [UsagePoint(NAME, count, MESSAGE, count * 2, 200) for count in (25, 50)]
    job = JobCheck(
        NAME,
        JobKind.BATCH,
        Verdict.FAILS,
        guilty,
        error=MESSAGE,
        location=guilty,
        breaks_at=(BreakingPoint(NAME, 100, MESSAGE, confirmed=False),),
        points=tuple(points),
    )
    write_check_page(tmp_path / "check.html", NAME, [job], {NAME: f"first\r\n{MESSAGE}\r\n{NAME}"})
    page = browser.new_page(viewport={"width": 380, "height": 900})
    page.goto((tmp_path / "check.html").as_uri())
    expect(page.locator(".verdict.bad")).to_contain_text("1 of 1 job failed")
    expect(page.get_by_role("link")).to_have_text(NAME)
    for text in (".why strong", ".guilty code", ".legend li"):
        expect(page.locator(text)).to_have_text(MESSAGE)
    quarter, half = (float(dot.get_attribute("cy")) for dot in page.locator("circle").all())
    limit = float(page.locator("line.limit").first.get_attribute("y1"))
    assert half - limit == pytest.approx(2 * (quarter - half), abs=0.5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.close()
