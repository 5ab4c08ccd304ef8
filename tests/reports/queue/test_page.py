"""The report page, in a browser."""

import csv
import datetime
from dataclasses import replace
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from paraph.reports.queue.page import PAGE_LIMIT, render_page
from paraph.reports.queue.pictures import Drawing, Pictures, draw_pictures
from paraph.reports.rendering import data_url
from paraph.reports.summary import Alternative, Histogram, Load, Summary, VerdictChange
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature, sample_inks
from paraph.verdicts import Band, Result

SUMMARY = Summary(
    run="night",
    command="scan",
    report="reports/night",
    workspace="bank",
    started="2026-03-04T01:00:00Z",
    method="fused",
    model_version=1,
)
MARKUP = """</script></template><img src=x onerror="document.title='run'">'"&amp; {{ 7 * 7 }}"""


@pytest.fixture(scope="module")
def pictures():
    questioned, *references = sample_inks(1, 5)
    return draw_pictures(questioned, map(Drawing, references), *draw_cheque(draw_signature(1, 0), 0, 0))


@pytest.fixture(scope="module")
def cards(pictures):
    rows = [
        ("007", "mismatch", -2.0, "90.50", "Zoë", 9),
        ("7", "mismatch", -10.0, "1200", "Ben", 2),
        ("c", "copied", 1.5, "300", "Ann", 5),
        ("d", "unreadable", None, None, None, None),
    ]
    return [
        (
            Result(
                item=item,
                source="letter.x937",
                verdict=verdict,
                score=score,
                amount=amount and Decimal(amount),
                writer=writer,
                date=day and datetime.date(2026, 3, day),
                rank=rank,
            ),
            pictures if score else Pictures(),
        )
        for rank, (item, verdict, score, amount, writer, day) in enumerate(rows, 1)
    ]


@pytest.fixture
def page(browse, cards):
    return browse(render_page(SUMMARY, cards))


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def listed(page, which=""):
    return page.locator(f"#queue li{which} .what").all_text_contents()


def chosen(page):
    return listed(page, "[aria-selected]")


def exported(page):
    with page.expect_download() as download:
        press(page, "e")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def decisions(page):
    return {row["item"]: row["decision"] for row in exported(page)}


def test_an_item_is_shown_with_its_references_cheque_and_box(page, pictures):
    images = page.locator("#card image").evaluate_all("all => all.map(image => image.href.baseVal)")
    assert images == [data_url(each) for each in (pictures.signature, *pictures.references, pictures.cheque)]
    expect(page.locator("#card .box")).to_have_attribute("x", str(pictures.box.x0))
    expect(page.locator("#card .spot")).to_have_count(len(pictures.spots))
    press(page, "c g")
    expect(page.locator("#enlarged image")).to_be_visible()
    assert listed(page, "[data-decision]") == []
    press(page, "Escape j k")
    expect(page.locator("#card .cheque")).to_be_in_viewport(ratio=1)


def test_a_copy_is_shown_beside_its_original(browse, cards):
    copy, original, *references = sample_inks(2, 5)
    page = browse(
        render_page(
            SUMMARY, [(cards[2][0], draw_pictures(copy, map(Drawing, references), None, None, original))]
        )
    )
    expect(page.locator("#card image")).to_have_count(4)
    expect(page.get_by_label("The original").locator("image")).to_have_attribute(
        "href", data_url(Drawing(original).picture)
    )


def test_keys_move_and_mark_and_decisions_survive_a_reload(page):
    press(page, "k j ArrowDown ArrowUp")
    assert chosen(page) == ["7"]
    page.fill("#reviewer", "desk-1")
    press(page, "Enter k n")
    page.keyboard.type("fudged; jagged")
    press(page, "Enter f g")
    page.reload()

    assert chosen(page) == ["c"]
    expect(page.locator("#tally")).to_have_text("2 of 4 marked, 2 to export")
    first, second = exported(page)
    time = datetime.datetime.fromisoformat(first.pop("time"))
    assert abs(datetime.datetime.now(datetime.UTC) - time) < datetime.timedelta(minutes=5)
    assert first == {"item": "007", "decision": "forged", "reviewer": "desk-1", "note": "fudged; jagged"}
    assert (second["item"], second["decision"], second["note"]) == ("7", "genuine", "")
    expect(page.locator("#tally")).to_have_text("2 of 4 marked")


def test_decisions_can_be_changed_cleared_and_undone(page):
    press(page, "g g g k x k f")
    assert decisions(page) == {"007": "genuine", "7": "forged"}
    press(page, "u u")
    assert decisions(page) == {"007": "genuine", "7": "genuine", "c": "genuine"}


def test_a_held_key_or_a_browser_shortcut_marks_nothing_more(page):
    for _ in range(3):
        page.keyboard.down("g")
    press(page, "Control+f Control+g")
    assert decisions(page) == {"007": "genuine"}


def test_the_mouse_is_enough(page):
    page.click("#queue li:nth-child(3)")
    page.click("#forged")
    assert decisions(page) == {"c": "forged"}


def test_tabs_share_a_reports_decisions_and_other_reports_do_not(page, browse, cards):
    again, other = (
        browse(render_page(SUMMARY, cards)),
        browse(render_page(replace(SUMMARY, run="day"), cards)),
    )
    press(page, "g")
    press(again, "j f")
    expect(page.locator("#tally")).to_contain_text("2 of 4")
    assert decisions(page) == {"007": "genuine", "7": "forged"}
    expect(other.locator("#tally")).to_have_text("0 of 4 marked")


def test_a_browser_that_keeps_nothing_says_so_and_still_exports(browse, cards):
    page = browse(render_page(SUMMARY, cards), "Storage.prototype.setItem = () => { throw Error('full') }")
    press(page, "f")
    expect(page.locator("#unsaved")).to_be_visible()
    assert decisions(page) == {"007": "forged"}


def test_search_filter_and_sort(page):
    for order, items in {
        "amount": "7 c 007 d",
        "date": "7 c 007 d",
        "writer": "c 7 007 d",
        "score": "7 007 c d",
    }.items():
        page.select_option("#order", order)
        assert listed(page) == items.split()
    page.select_option("#verdict", "mismatch")
    assert listed(page) == ["7", "007"]
    for words, items in {"ZOË 90.5": ["007"], "1200": ["7"], "1,200": ["7"], "Ann": []}.items():
        press(page, "/")
        page.keyboard.type(words)
        press(page, "Enter")
        assert listed(page) == items
    expect(page.locator("#nothing")).to_be_visible()
    press(page, "g j n c")
    expect(page.locator("#tally")).to_have_text("0 of 4 marked")


def test_working_through_the_unmarked_items_skips_none(page):
    page.select_option("#state", "open")
    press(page, "g f")
    assert (listed(page), chosen(page)) == (["c", "d"], ["c"])
    press(page, "u")
    assert chosen(page) == ["7"]


def test_users_text_stays_text(browse, pictures):
    names = [MARKUP, "=1+1", "'quoted", " @SUM(A1)", "-5", 'a,"b"\r\nc', "امضا"]
    texts = dict.fromkeys(["source", "writer", "detail", "account", "serial", "copy_of"], MARKUP)
    cards = [
        (Result(item=name, verdict="copied", extra={MARKUP: MARKUP}, **texts), pictures) for name in names
    ]
    summary = replace(SUMMARY, run=MARKUP, workspace=MARKUP, warnings=[MARKUP], passed_over={MARKUP: 1})
    page = browse(render_page(summary, cards))

    expect(page.locator("#card .detail")).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    page.fill("#note", "+cmd")
    press(page, "Enter" + " g" * len(names))
    rows = exported(page)
    assert [row["item"] for row in rows] == [MARKUP, "'=1+1", "''quoted", "' @SUM(A1)", "'-5", *names[5:]]
    assert rows[0]["note"] == "'+cmd"


def test_the_top_shows_the_run_and_what_is_left_off_a_full_page(browse, cards, pictures):
    summary = replace(
        SUMMARY,
        command="rescore",
        verdicts={"mismatch": 50_000, "match": 950_000},
        referred=Load(50_000, Decimal("4525000.00")),
        capacity=800,
        beyond_capacity=Load(49_200, Decimal("4452600.00")),
        bands=[Band(Decimal(0), 3, -1.0), Band(Decimal(5000), 10, 0.5)],
        alternatives=[Alternative(1, -2.0, 21_000), Alternative(3, -1.0, 50_000)],
        scores=Histogram([-3.0, -1.0, 1.0], [0, 950_000], [50_000, 0]),
        changes=[VerdictChange("match", "mismatch", 1234)],
        warnings=["Most accounts are unknown."],
    )
    html = render_page(
        summary, [(replace(cards[0][0], item=str(n)), pictures) for n in range(PAGE_LIMIT + 1)]
    )
    assert html.count(data_url(pictures.references[0])) == 1

    page = browse(html)
    assert len(listed(page)) == PAGE_LIMIT
    for part, text in {
        "#items": "1,000,000",
        "#amount": "4,525,000.00",
        "#left-off": "49,500 more, worth 4,479,750.00",
        "#capacity": "49,200, worth 4,452,600.00",
        "#budgets": "21,000",
        "#changes": "1,234",
        ".scores": "threshold 0.50 from 5,000",
    }.items():
        expect(page.locator(part)).to_contain_text(text)
    expect(page.get_by_text("Most accounts are unknown.")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({}, "holds no items"),
        ({"earlier": 5}, "Nothing new"),
        ({"verdicts": {"match": 1}, "scores": Histogram([1.0, 1.0], [1], [0])}, "every item matched"),
        ({"verdicts": {"unsigned": 2}, "referred": Load(2), "capacity": 0}, "2 more"),
    ],
)
def test_a_page_without_a_queue_says_why(browse, figures, message):
    expect(browse(render_page(replace(SUMMARY, **figures), [])).locator("body")).to_contain_text(message)
