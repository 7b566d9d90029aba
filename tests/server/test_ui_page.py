"""The pages, in Chromium."""

import csv
import re

import chromium
import pytest
from live_server import running
from playwright.sync_api import expect

from natcat_tf import zoo
from natcat_tf.server.rest.app import create_app
from natcat_tf.server.rest.servable import Servable

pytestmark = pytest.mark.skipif(not chromium.PATH, reason="Chromium is not on PATH")
expect.set_options(timeout=60_000)

LABELS = ["football", "oil prices", "phone"]
MARKUP = '<img src=x onerror="document.title=1"><b>oil</b>'


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a tab. The test fails if a script does, or a page asks for another server's file."""
    faults, origins = [], []

    def visit(url, suffix="/#token=sesame"):
        origins.append(url)
        page = context.new_page()
        page.goto(url + suffix)
        return page

    def check_request(request):
        if not request.url.removeprefix("blob:").startswith(tuple(origins)):
            faults.append(request.url)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        context.on("request", check_request)
        yield visit
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go_to(page, tab):
    page.get_by_role("tab", name=tab).click()


def label_names(page):
    return page.locator(".label > .name:first-child")


def add_labels(page, names):
    for name in names:
        page.get_by_label("New label").fill(name)
        page.keyboard.press("Enter")


def test_from_a_text_to_a_sorted_file_and_a_saved_classifier(start_ui, visit, tickets, tmp_path):
    ui = start_ui()
    page = visit(ui.url)
    go_to(page, "Review")
    expect(page.get_by_role("heading", name="No file is open")).to_be_visible()
    assert "sesame" not in page.url

    go_to(page, "Try")
    add_labels(page, LABELS)
    expect(label_names(page)).to_have_text(LABELS)
    text = "日本語 😀 The team won the football match. Oil prices rise and the markets fall."
    page.get_by_label("Try your labels").fill(text)
    expected = ui.space.model.with_labels(LABELS).explain(text)
    expect(page.locator("#trial-scores .name")).to_have_text(list(expected.prediction.scores))
    expect(page.locator("mark")).to_have_text(expected.passages[0].text)
    expect(page.locator("#trial-passage")).to_have_text(text)

    go_to(page, "File")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files(tickets)
    expect(page.locator("#pager p")).to_have_text("1–50 of 62 rows")
    button(page, "Next").click()
    expect(page.locator("tbody tr")).to_have_count(12)
    largest = max(ui.state()["labels"], key=lambda label: label["count"])
    page.locator(".label", has_text=largest["name"]).click()
    expect(page.locator("#pager p")).to_contain_text(f"of {largest['count']} rows")
    page.get_by_role("searchbox").fill("no such words")
    button(page, "Clear the filters").click()
    expect(page.locator("#pager p")).to_have_text("1–50 of 62 rows")
    page.locator("tbody button").nth(1).click()
    page.keyboard.press("3")
    expect(page.locator("tbody tr").nth(1)).to_contain_text("phone✓ yours")

    go_to(page, "Results")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.suggested_filename == "tickets-sorted.csv"
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert (len(rows), rows[1]["predicted_label"]) == (63, "phone")
    page.get_by_label("Folder to save in").fill(str(tmp_path / "teams"))
    page.keyboard.press("Enter")
    button(page, "Copy").click()
    expect(page.locator("#notice")).to_have_text("Copied the command.")
    assert page.evaluate("navigator.clipboard.readText()").startswith("natcat classify ./tickets")
    assert zoo.load(tmp_path / "teams").labels == LABELS
    page.locator("#save").get_by_role("button", name="Save").click()
    button(page, "Replace").click()
    page.get_by_label("Folder to export to").fill(str(tmp_path / "serving"))
    button(page, "Export").click()
    expect(page.locator("#export .done")).to_contain_text("Wrote")
    assert (tmp_path / "serving/1/saved_model.pb").is_file()


def test_review_by_keyboard_in_two_tabs(start_ui, visit, tickets):
    ui = start_ui(tickets)
    ui.do("AddLabels", names=LABELS)
    page = visit(ui.url)
    page.get_by_role("tab", name="Rows").press("ArrowRight")
    asked, answers = page.locator("#question h2"), page.locator("#answer-count strong")

    def press(key):
        expect(asked).to_contain_text(f"row {(row := ui.state()['question'])['number']}?")
        page.keyboard.press(key)
        expect(asked).not_to_contain_text(f"row {row['number']}?")
        return row

    first, second, _, skipped = map(press, ("2", "Enter", "0", "s"))
    assert [each.labels for each in ui.space.job.answers] == [
        (1,),
        tuple(second["labels"]),
        (),
        None,
    ]
    expect(page.locator("#accuracy")).to_contain_text("0%On 1 random check")
    press("u")
    expect(page.locator("#question .text")).to_have_text(skipped["text"])
    page.get_by_label("New label").press_sequentially("us 12")  # Typing answers nothing.
    page.reload()
    expect(answers).to_have_text("3")

    other = visit(ui.url, "/")
    other.get_by_role("combobox", name="Answers").select_option("answered")
    expect(other.locator("tbody")).to_contain_text(first["text"])
    other.get_by_label("A row may have several labels").check()
    expect(button(page, "Confirm")).to_be_visible()
    ticked = set(ui.state()["question"]["labels"]) ^ {0, 2}
    for key in "13":
        page.keyboard.press(key)
    press("Enter")
    assert set(ui.space.job.answers[-1].labels) == ticked


def test_labels_are_suggested_edited_and_found(start_ui, visit, tickets):
    ui = start_ui(tickets)
    page = visit(ui.url)
    button(page, "Suggest").click()
    expect(page.locator("#take-suggestions [role=status]")).to_contain_text("Found among")
    page.get_by_label("How many").fill("3")
    button(page, "Look again").click()
    expect(page.locator("#suggestions b")).to_have_count(3)
    names = page.locator("#suggestions b").all_text_contents()
    button(page, "Add these labels").click()
    expect(label_names(page)).to_have_text(names)

    button(page, f"Edit {names[0]}").click()
    page.get_by_label("Name", exact=True).fill(names[1])
    page.keyboard.press("Enter")
    expect(page.locator("#reword .problem")).to_contain_text("already")
    page.get_by_label("Name", exact=True).fill("sport")
    page.get_by_label("Description").fill("football match")
    button(page, "Save").click()
    expect(button(page, "Edit sport")).to_be_focused()
    button(page, f"Edit {names[1]}").click()
    button(page, "Merge").click()
    expect(page.locator(".label").first).to_contain_text(f"football match, {names[1]}")
    button(page, "Edit sport").click()
    button(page, "Remove").click()
    expect(button(page, "Edit sport")).to_be_hidden()
    page.keyboard.press("Enter")  # The focus is on Undo.
    expect(label_names(page)).to_have_text(["sport", names[2]])

    last = ui.do("AddLabels", names=[f"oil {n}" for n in range(10)])["labels"][-1]
    go_to(page, "Review")
    expect(page.get_by_label("Find a label")).to_be_visible()
    page.keyboard.type("/l 9\n")
    expect(page.locator("#answer-count strong")).to_have_text("1")
    assert ui.space.job.answers[-1].labels == (last["id"],)


def test_a_file_that_needs_help_is_read_stopped_and_read_on(gate, start_ui, visit, tickets):
    tickets.write_text(
        "".join(tickets.read_text().splitlines(keepends=True)[1:]).replace(
            "\n", ",oil rises a lot today\n"
        )
    )
    page = visit(start_ui(tickets).url)
    expect(page.locator("#file-problem")).to_contain_text("the option “no header”")
    page.get_by_role("combobox", name="Header").select_option("No header")
    button(page, "Read the file").click()
    page.get_by_label("Column 2").check()
    button(page, "Read the file").click()
    expect(page.locator("#encoding")).to_contain_text("Read 16 of 62 rows")
    button(page, "Stop").click()
    expect(page.locator("#encoding")).to_contain_text("Stopped at")
    gate.set()
    button(page, "Read on").click()
    expect(page.locator("#encoding")).to_be_hidden()


def test_markup_stays_text_and_fits_a_tablet(start_ui, visit, tmp_path):
    with (path := tmp_path / "<i>.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", MARKUP), (MARKUP + " oil" + "x" * 300, MARKUP)])
    ui = start_ui(path)
    ui.do("AddLabels", names=[MARKUP, "film"])
    page = visit(ui.url)
    page.set_viewport_size({"width": 768, "height": 1024})
    go_to(page, "Try")
    page.get_by_label("Try your labels").fill(MARKUP)
    for tab in ("Try", "File", "Rows", "Review"):
        go_to(page, tab)
        expect(page.get_by_role("tabpanel")).to_contain_text(MARKUP)
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
    assert page.locator("#work :is(img, i)").count() == 0
    assert page.title() == "<i>.csv · natcat"


def test_it_says_when_it_has_no_token_or_no_server(start_ui, visit):
    ui = start_ui()
    page = visit(ui.url, "/")
    expect(page.locator("#offline")).to_contain_text("needs its link")
    page.goto(f"{ui.url}/#token=sesame")
    expect(button(page, "Choose a file")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    expect(page.locator("#offline")).to_contain_text("natcat has stopped")
    page.unroute("**/api/**")
    expect(button(page, "Choose a file")).to_be_visible()


def test_the_openapi_page_of_serve_calls_the_model(fixed_model, visit):
    with running(create_app(Servable(fixed_model, "news"), api_key="sesame")) as client:
        page = visit(str(client.base_url).rstrip("/"), "/")
        page.get_by_label("API key").fill("sesame")
        button(page, "Send").first.click()
        expect(page.locator("pre").first).to_have_text(re.compile(r'^200\s+\{\s+"predictions"'))
