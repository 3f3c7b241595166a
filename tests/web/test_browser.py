"""The page, a report and a notebook's fragment in headless Chromium, against a server on loopback."""

import csv
import json
import re
import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tabscribe.render import html
from tabscribe.web.app import create_app

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# No name resolves, so neither the page nor the browser can reach past this machine.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic", "--no-proxy-server"]
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
LIT = re.compile("ts-lit")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def address(writer):
    with serving(create_app(writer)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """An empty tab. The test fails if a script fails, an alert opens, or anything is asked of another site."""
    faults = []
    with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield tab
    assert not faults


@pytest.fixture
def page(tab, address):
    tab.goto(address)
    expect(tab.locator(".ts-text")).to_contain_text("Blue Heron")
    return tab


def cell(page, field):
    return page.locator(f'tr[data-field="{field}"] td')


def phrase(page, field):
    return page.locator(f'mark[data-field="{field}"]').first


def press(page, name):
    page.get_by_role("button", name=name).click()


def paste_rows(page, rows):
    press(page, "Use your own rows")
    page.get_by_label("Paste them").fill(rows)
    press(page, "Read rows")


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path().read_text(encoding="utf-8-sig")


def assert_phrases_and_cells_light_each_other(page):
    phrase(page, "food").hover()
    expect(page.locator("td.ts-lit")).to_have_text(["Thai"])
    cell(page, "name").hover()
    expect(phrase(page, "name")).to_have_class(LIT)
    expect(phrase(page, "food")).not_to_have_class(LIT)


def test_pointing_lights_both_ways_and_an_edit_changes_the_text(page):
    assert_phrases_and_cells_light_each_other(page)
    phrase(page, "food").hover()
    expect(page.get_by_role("tooltip")).to_have_text("food: Thai")
    cell(page, "food").click()
    page.keyboard.type("Peruvian")
    expect(phrase(page, "food")).to_have_text("Peruvian")
    page.keyboard.press("Escape")
    expect(phrase(page, "food")).to_have_text("Thai")


def test_the_list_shows_every_text_and_turns_to_its_table(page):
    line = page.locator("#overview button", has_text="Señor Limón")
    expect(line).to_contain_text("Mexican")
    line.click()
    expect(cell(page, "name")).to_have_text("Señor Limón")
    cell(page, "food").click()
    page.keyboard.type("Cuban\n")
    expect(line).to_contain_text("Cuban")


def test_the_keyboard_alone_can_trace_clear_and_refill_a_cell(page):
    page.get_by_role("button", name="HTML").focus()
    page.keyboard.press("Tab")
    first = page.locator("td.ts-lit").text_content()
    page.keyboard.press("ArrowRight")
    expect(page.locator("td.ts-lit")).not_to_have_text(first)
    for key in ("Tab", "ArrowDown", "ArrowDown", "Delete", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".ts-text")).not_to_contain_text("Thai")
    expect(cell(page, "food")).to_be_focused()
    page.keyboard.type("Welsh\n")
    expect(phrase(page, "food")).to_have_text("Welsh")


def test_a_pasted_text_gets_its_errors_marked_with_the_right_values(page):
    page.get_by_text("Check a text").click()
    page.get_by_label("The text to check").fill(f"😀 Blue Heron is an Italian pub. {MARKUP}")
    wrong = page.locator("mark.ts-contradicted", has_text="Italian")
    expect(wrong).to_have_text("Italian")
    expect(wrong).to_have_attribute("data-right", "Thai")
    expect(page.locator(".ts-text")).to_contain_text(MARKUP)
    wrong.hover()
    expect(cell(page, "food")).to_have_class(LIT)
    expect(page.locator("li.ts-lit")).to_contain_text("Thai")


def test_pasted_rows_stay_text_and_come_back_in_every_format(page):
    paste_rows(page, f"name\tfood\tnear\n{MARKUP}\tThai\t\n=1+1\tGreek\tAlder Bridge\n")
    expect(page.locator(".ts-text")).to_contain_text(MARKUP)
    expect(page.locator("#result :is(img, script)")).to_have_count(0)
    cell(page, "near").click()
    page.keyboard.type("Millrace Lock\n")
    expect(page.locator(".ts-text")).to_contain_text("Millrace Lock")
    first, second = csv.DictReader(download(page, "CSV").splitlines())
    assert (first["near"], first["text"]) == ("Millrace Lock", page.locator(".ts-text").text_content())
    assert second["name"] == "'=1+1"
    assert [json.loads(line)["text"] for line in download(page, "JSONL").splitlines()][:1] == [first["text"]]
    report = download(page, "HTML")
    page.goto("about:blank")
    page.set_content(report)
    expect(page.locator(".ts-text").first).to_contain_text(MARKUP)
    expect(page.locator("body :is(img, script)")).to_have_count(0)
    assert_phrases_and_cells_light_each_other(page.locator("article").first)


def test_a_dropped_file_is_read_as_the_command_reads_it(page):
    content = list("name;food\r\nCafé Žižkov;Czech\r\n".encode("utf-16"))
    make = (
        "bytes => { const d = new DataTransfer(); d.items.add(new File([Uint8Array.from(bytes)], 'a.csv')); return d }"
    )
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, content)})
    expect(page.locator(".ts-text")).to_contain_text("Café Žižkov")


def test_rows_that_cannot_be_used_are_explained_and_leave_no_old_text(page):
    paste_rows(page, "bird,wingspan\nHeron,2 m\n")
    expect(page.locator(".ts-findings")).to_contain_text("no bundled model fits")
    expect(page.locator(".ts-text")).to_be_empty()
    paste_rows(page, "[{oops")
    expect(page.locator("#unreadable")).to_contain_text("not valid JSON")


def test_a_box_score_is_traced_edited_and_fits_a_narrow_screen(page):
    press(page, "A box score")
    expect(page.locator(".ts-grid").last.locator("tr[data-entity]")).to_have_count(26)
    page.locator('mark[data-entity="Calloway Reese"][data-field="PTS"]').first.hover()
    expect(page.locator('tr[data-entity="Calloway Reese"] td.ts-lit')).to_have_text("31")
    page.get_by_role("rowheader", name="Calloway Reese", exact=True).click()
    page.keyboard.type("Zoë Quist\n")
    expect(page.locator('mark[data-entity="Zoë Quist"][data-field="PTS"]', has_text="31").first).to_be_visible()
    expect(page.locator(".ts-text")).not_to_contain_text("Reese")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    row = page.locator('.ts-grid tr[data-entity="Zoë Quist"]')
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("th")).to_be_in_viewport(ratio=0.9)


def test_results_in_a_notebook_are_linked_and_leave_its_page_alone(tab, writer):
    fragment = html.notebook(writer.write({"name": "Blue Heron", "food": "Thai"}))
    tab.set_content(f"<mark id=own>own</mark>{fragment}{fragment}")
    assert_phrases_and_cells_light_each_other(tab.locator("article").last)
    expect(tab.locator("#own")).to_have_css("background-color", "rgb(255, 255, 0)")


def test_the_page_asks_for_the_token_and_the_reference_can_send_a_request(tab, writer):
    with serving(create_app(writer, token="an-invented-token")) as address:
        tab.goto(address)
        tab.get_by_label("TABSCRIBE_TOKEN").fill("an-invented-token")
        press(tab, "Continue")
        expect(tab.locator(".ts-text")).to_contain_text("Blue Heron")
        tab.get_by_role("link", name="API").click()
        tab.get_by_role("button", name="Send").first.click()
        expect(tab.locator("pre").first).to_contain_text('"field": "food"')
