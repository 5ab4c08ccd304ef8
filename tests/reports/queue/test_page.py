"""The review queue, in Chromium and in Firefox."""

import datetime
import shutil
import uuid
from dataclasses import replace
from decimal import Decimal

import pytest

import paraph
from browsers import launched, rows_of
from helpers import LENIENT, manifest, results, signature, wait_until
from paraph.places import Place
from paraph.reports.queue.page import Card, Original, render_page
from paraph.reports.queue.paging import PAGE_LIMIT
from paraph.reports.queue.pictures import Drawing, comparison, show_cheque
from paraph.reports.rendering import data_url
from paraph.reports.summary import Alternative, Histogram, Load, Summary, VerdictChange
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature, sample_inks
from paraph.verdicts import Band, Result
from s3server import S3Server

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


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, require, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("downloads"), require) as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Opens these cards as a report that the browser has not seen. A script error fails the test."""

    def open_page(cards, summary=SUMMARY, **place):
        file, summary = tmp_path / f"{uuid.uuid4()}.html", replace(summary, workspace=str(uuid.uuid4()))
        file.write_text(render_page(summary, cards, **place), encoding="utf-8")
        browser.open(file.as_uri())
        if cards:
            name(browser, "desk-1")
        return browser

    yield open_page
    faults, browser.faults[:] = list(browser.faults), []
    assert not faults


@pytest.fixture
def export(browser, tmp_path):
    """Each exported row's item and decision, or these other columns."""

    def exported(*columns, keys="e"):
        rows = rows_of(browser.downloaded(keys, tmp_path))
        return [tuple(row[name] for name in columns or ("item", "decision")) for row in rows]

    return exported


@pytest.fixture(scope="module")
def drawings():
    return {writer: list(map(Drawing, sample_inks(n, 4)[1:])) for n, writer in [(1, "Ann"), (2, "Ben")]}


@pytest.fixture(scope="module")
def card(drawings):
    pixels, box = draw_cheque(draw_signature(1, 0), 0, 0)
    compared = comparison(sample_inks(1, 1)[0], -2.0, {"Ann": drawings["Ann"]})
    return Card(
        Result(item="a", source="letter.x937", verdict="mismatch"), [compared], show_cheque(pixels, [box])
    )


def like(card, **fields):
    return replace(card, result=replace(card.result, **fields))


@pytest.fixture(scope="module")
def cards(card):
    def one(item, score, amount, writer, day, **more):
        date = datetime.date(2026, 3, day)
        return like(card, item=item, score=score, amount=Decimal(amount), writer=writer, date=date, **more)

    return [
        one("007", -2.0, "90.50", "Zoë", 9),
        one("7", -10.0, "1200", "Ben", 2),
        one("c", 1.5, "300", "Ann", 5, verdict="copied"),
        Card(Result(item="d", source="letter.x937", verdict="unreadable")),
    ]


@pytest.fixture
def page(show, cards):
    return show(cards)


def name(page, reviewer):
    script = "const field = document.getElementById('reviewer'); field.value = arguments[0];"
    page.run(script + "field.dispatchEvent(new Event('input'))", reviewer)


def listed(page, which=""):
    return page.each(f"#queue li{which}", "JSON.parse(node.dataset.item)")


def chosen(page):
    return listed(page, "[aria-selected]")


def states(page):
    return " ".join(page.each("#queue li", "node.dataset.state"))


def images(page, within):
    return page.each(f"#card {within} image", "node.href.baseVal")


def test_an_item_is_shown_with_its_references_cheque_and_box(page, card):
    (compared,), cheque = card.comparisons, card.cheque
    assert images(page, "") == list(
        map(data_url, (compared.signature, *compared.references["Ann"], cheque.picture))
    )
    assert page.each("#card .box", "node.x.baseVal.value") == [cheque.boxes[0].x0]
    assert len(page.each("#card .spot", "1")) == len(compared.spots)
    page.press("c g")
    assert page.is_in_view("#enlarged svg") and states(page) == "open open open open"


def test_the_buttons_fit_the_verdict_and_keep_their_places(show, card, export):
    offered = {
        "mismatch": "genuine forged pay return rescan",
        "outside-mandate": "forged pay return rescan",
        "unsigned": "pay return rescan",
        "unknown-writer": "genuine forged pay return",
        "poor-image": "pay return rescan",
        "unreadable": "pay return rescan",
        "duplicate": "forged pay return",
    }
    page, places = show([like(card, item=verdict, verdict=verdict) for verdict in offered]), set()
    for words, keys in zip(offered.values(), ["g", "g r", "f s", "p", "s", "r", "g p"], strict=True):
        buttons = page.each("#choices button", "[node.id, node.offsetLeft]")
        assert [word for word, _ in buttons] == words.split()
        places |= set(map(tuple, buttons))
        page.press(keys)
    assert len(places) == 5
    assert [word for _, word in export()] == ["genuine", "return", "rescan", "pay", "rescan", "return", "pay"]


def test_signatories_and_originals_are_shown_in_a_small_window_below_a_warning(show, card, drawings, export):
    first, second = (sample_inks(writer, 1)[0] for writer in (1, 2))
    joint = replace(card, comparisons=[comparison(first, -3.0, drawings, 2)], signers=["Ann", "Ben"])
    own = [
        comparison(ink, 0.5, {writer: drawings[writer]}, 2)
        for ink, writer in [(first, "Ann"), (second, "Ben")]
    ]
    two = replace(like(card, item="two", verdict="outside-mandate"), comparisons=own)
    original = Original(
        Drawing(second).picture, card.cheque, "1177", datetime.date(2026, 1, 2), Decimal(2500)
    )
    copy = replace(like(card, item="copy", verdict="copied"), original=original)
    copy = replace(copy, comparisons=[comparison(first, 0.5, {"Ann": drawings["Ann"]}, 2)])
    page = show([joint, two, copy], replace(SUMMARY, warnings=["A long warning. " * 60]))

    def all_is_in_view():
        return all(map(page.is_in_view, ["#decide button", "#card .cheque", ".signatures figure"]))

    assert page.texts(".references b") == ["Ann", "Ann", "Ben", "Ben"] and all_is_in_view()
    page.press("g")
    assert "who signed" in page.text("#said")
    page.press("2")
    for row, compared in enumerate(own, 1):
        (theirs,) = compared.references.values()
        assert images(page, f".comparison:nth-child({row})") == list(
            map(data_url, (compared.signature, *theirs))
        )
    assert all_is_in_view()
    page.press("j")
    assert images(page, ".references .questioned") == [data_url(original.signature)] and all_is_in_view()
    assert (
        "No. 1177 · 2026-01-02 · 2,500.00" in page.text(".references figcaption")
        and len(images(page, ".cheque")) == 2
    )
    assert export("item", "decision", "writer") == [("a", "genuine", "Ben")]


def test_keys_move_and_mark_and_decisions_survive_a_reload(page, export):
    page.press("k j Down Up")
    assert chosen(page) == ["7"]
    page.press("k n")
    page.type("fudged; jagged")
    page.press("Escape f g")
    page.driver.refresh()

    assert (chosen(page), page.text("#tally")) == (["c"], "2 of 4 marked, 2 to export")
    (*first, time), second = export("item", "decision", "reviewer", "note", "time")
    assert (
        abs(datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(time)).total_seconds() < 300
    )
    assert (first, second[:4]) == (
        ["007", "forged", "desk-1", "fudged; jagged"],
        ("7", "genuine", "desk-1", ""),
    )
    assert page.text("#tally") == "2 of 4 marked"


def test_marks_can_be_changed_cleared_and_undone(page):
    page.press("g g g k x k f")
    assert states(page) == "genuine forged open open" and "was genuine" in page.text("#said")
    page.press("u u")
    assert states(page) == "genuine genuine genuine open"


def test_only_a_new_decision_gets_a_new_time_and_an_exported_one_is_retracted(page, export):
    page.press("g")
    marked = export("item", "decision", "time")
    page.press("k g k f u n a Escape")
    assert export("item", "decision", "time") == marked
    page.press("u")
    assert export("decision", "note") == [("retracted", ""), ("", "a")]
    page.press("p")
    assert export() == [("007", "retracted"), ("007", "pay")]


def test_a_held_key_or_a_double_click_makes_one_mark(page):
    page.hold("g")
    page.actions().double_click(page.find("#genuine")).perform()
    assert states(page) == "genuine genuine open open"
    page.run("document.getElementById('pay').focus()")
    page.hold("Enter")
    assert states(page) == "genuine genuine pay open"
    page.find("#queue li:nth-child(2)").click()
    page.find("#forged").click()
    assert states(page) == "genuine forged pay open"


def test_typing_on_marks_nothing_and_the_list_has_an_end(page, export):
    page.press("n a Enter f o r g e r Escape")
    page.run("document.getElementById('verdict').focus()")
    page.press("c o p i e d")
    page.choose("#verdict", "")
    assert states(page) == "open open open open"
    page.press("Escape j f k k k g g")
    assert (states(page), chosen(page)) == ("genuine forged genuine open", ["d"])
    page.press("p r g x")
    assert states(page) == "genuine forged genuine pay" and "end of the list" in page.text("#end")
    assert export("note")[0] == ("a\nforger",)
    page.press("k")
    assert chosen(page) == ["d"]


def test_an_item_that_is_scrolled_out_of_sight_is_not_marked(page):
    page.run("document.body.style.paddingBottom = '2000px'; scrollTo(0, 600)")
    page.press("g")
    assert states(page) == "open open open open" and page.is_in_view("#card")


def test_two_tabs_keep_in_step_and_erase_nothing(page, show, cards, export):
    page.press("g k")
    with page.other_tab():
        page.press("k f k n a Escape")
    wait_until(lambda: states(page).startswith("forged") and page.each("#note", "node.value") == ["a"], 20)
    page.press("u")
    assert "another tab" in page.text("#said")
    page.find("#note").send_keys("b")
    assert export("decision", "note", keys="Escape e") == [("forged", "ab")]

    page.choose("#state", "open")
    with page.other_tab():
        page.press("g")
    wait_until(lambda: listed(page) == ["c", "d"], 20)
    assert show(cards).text("#tally") == "0 of 4 marked"


def test_a_note_alone_is_exported_once_there_is_a_name(page, export):
    name(page, "")
    page.press("n a Escape j f e")
    assert "your name" in page.text("#said")
    rows = export("item", "decision", "reviewer", "note", keys="P a g Enter")
    assert rows == [("007", "", "Pag", "a"), ("7", "forged", "Pag", "")]


def test_a_browser_that_keeps_nothing_says_so_and_still_exports(page, export):
    page.run("Storage.prototype.setItem = () => { throw Error('full') }")
    page.press("f")
    assert page.is_in_view("#unsaved") and export() == [("007", "forged")]


def test_filter_and_sort(page):
    orders = {"amount": "7 c 007 d", "date": "7 c 007 d", "writer": "c 7 007 d", "score": "7 007 c d"}
    for order, items in orders.items():
        page.choose("#order", order)
        assert listed(page) == items.split()
    page.choose("#verdict", "mismatch")
    page.choose("#state", "open")
    page.press("Escape g")
    assert (listed(page), chosen(page)) == (["007"], ["007"])
    page.press("u")
    assert (listed(page), chosen(page)) == (["7", "007"], ["7"])


def test_search_puts_exact_fields_first_and_says_where_matches_are(show, card):
    fields = [
        {"item": "a", "amount": Decimal("11775.63"), "writer": "Zoë"},
        {"item": "b", "account": "511770"},
        {"item": "c", "amount": Decimal("1177.00")},
        {"item": "d", "serial": "001177"},
    ]
    page = show([like(card, **own) for own in fields])
    assert page.texts(".what")[3] == "No. 001177"
    for words, items in {"1177": "dcb", "ZOË 11775.63": "a", "1,177": "dc", "5117": "b", "1178": ""}.items():
        page.press("/")
        page.type(words)
        page.press("Enter")
        assert (listed(page), chosen(page)) == (list(items), list(items[:1]))
    assert "No item here" in page.text("#inexact") and "matched cheques" in page.text("#elsewhere")
    page.press("g j n c")
    assert page.text("#tally") == "0 of 4 marked" and page.text("#nothing")


def test_paper_has_the_decision_the_note_and_the_reviewer(show, card):
    recorded = {"reviewer": "chief", "decision_time": "2026-03-05T09:12:00", "decision_note": "denied"}
    page = show([like(card, decision="forged", **recorded), like(card, item="b")])
    assert (states(page), chosen(page)) == ("forged open", ["b"])
    page.press("k n r a n g Escape p k")
    (sheet,) = page.printed()
    assert "Recorded as forged by chief on 2026-03-05 09:12 UTC: denied" in sheet
    assert all(text in sheet for text in ("Decision pay", "Reviewer desk-1", "Note rang"))


def test_users_text_stays_text(show, card, export):
    names = [MARKUP, "=1+1", "'quoted", " @SUM(A1)", "-5", 'a,"b"\r\nc', "امضا"]
    fields = ["source", "writer", "detail", "account", "serial", "copy_of", "reviewer", "decision_note"]
    marked_up = replace(like(card, extra={MARKUP: MARKUP}, **dict.fromkeys(fields, MARKUP)), signers=[MARKUP])
    summary = replace(SUMMARY, archive=MARKUP, warnings=[MARKUP], passed_over={MARKUP: 1})
    page = show([like(marked_up, item=item) for item in names], summary)

    assert page.text("#card .detail") == MARKUP and page.each("img", "1") == []
    page.press("n + c Escape" + " 1" * len(names))
    rows = export("item", "note", "writer")
    assert [item for item, *_ in rows] == [MARKUP, "'=1+1", "''quoted", "' @SUM(A1)", "'-5", *names[5:]]
    assert rows[0][1:] == ("'+c", MARKUP)


def test_a_full_page_shows_the_run_and_leads_to_the_next(show, card):
    summary = replace(
        SUMMARY,
        command="rescore",
        verdicts={"mismatch": 50_000, "match": 950_000},
        referred=Load(50_000, Decimal("4525000.00")),
        capacity=800,
        beyond_capacity=Load(49_200, Decimal("4452600.00")),
        budget_for_capacity=0.1,
        on_no_page=48_000,
        bands=[Band(Decimal(0), 3, -1.0), Band(Decimal(5000), 10, 0.5)],
        alternatives=[Alternative(0.1, -3.0, 700, 750), Alternative(3, -1.0, 50_000, 50_000)],
        scores=Histogram([-3.0, -1.0, 1.0], [0, 950_000], [50_000, 0]),
        changes=[VerdictChange("match", "mismatch", 1234)],
        warnings=["Most accounts are unknown."],
    )
    cards = [like(card, item=str(n)) for n in range(PAGE_LIMIT)]
    assert render_page(summary, cards).count(data_url(card.cheque.picture)) == 1

    page = show(cards, summary, page=3)
    assert len(listed(page)) == PAGE_LIMIT and page.is_in_view(".warnings")
    assert page.each("#pages a[href$=html]", "node.getAttribute('href')") == ["page-2.html", "page-4.html"]
    for part, text in {
        "#pages": "Page 3 of 5, beyond capacity",
        "#left-off": "48,000 more are referred",
        "#items": "1,000,000",
        "#amount": "4,525,000.00",
        "#capacity": "49,200, worth 4,452,600.00",
        "#budgets": "0.1% fits capacity",
        "#changes": "1,234",
        ".scores": "threshold 0.50 from 5,000",
    }.items():
        assert text in page.text(part)


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({}, "holds no items"),
        ({"earlier": 5}, "Nothing new"),
        ({"verdicts": {"match": 1}, "scores": Histogram([1.0, 1.0], [1], [0])}, "every item matched"),
        ({"verdicts": {"unsigned": 2}, "referred": Load(2), "shares": 3}, '<a href="share-2.html">'),
    ],
)
def test_a_page_without_a_queue_says_why(figures, message):
    assert message in render_page(replace(SUMMARY, **figures), [])


@pytest.fixture(scope="module")
def in_bucket(require, tmp_path_factory, enrolled, references, client):
    """A workspace with two mismatches on a joint account, and a link to each share of their report on S3."""
    require(shutil.which("weed"), "SeaweedFS")
    folder = tmp_path_factory.mktemp("bucket")
    workspace = shutil.copytree(enrolled, folder / "workspace")
    joint = [{"path": references / f"writer-0{n}/take-00.png", "writer": f"writer-0{n}"} for n in (1, 2)]
    paraph.enrol(
        workspace, manifest(folder / "joint.csv", [row | {"account": 100} for row in joint]), client=client
    )
    rows = [
        {"item": f"i{n}", "path": signature(folder, 9, n), "account": 100, "amount": 10**n} for n in (1, 2)
    ]
    summary = paraph.scan(
        workspace, manifest(folder / "items.csv", rows), budget=LENIENT, shares=2, client=client
    )
    assert {item: row["review_page"] for item, row in results(summary).items()} == {
        "i2": "share-1.html",
        "i1": "share-2.html",
    }
    with S3Server(folder / "s3") as server, server.in_this_process():
        page = Place.of(f"{server.url}/report/share-2.html")
        page.write((Place.of(summary.report) / page.name).read())
        yield workspace, page.fs.sign(page.path, expiration=3600)


def test_from_a_page_in_a_bucket_to_the_outcomes_and_back(browser, in_bucket, client, tmp_path):
    workspace, page = shutil.copytree(in_bucket[0], tmp_path / "workspace"), browser.open(in_bucket[1])
    name(page, "desk-2")

    def give(keys):
        return paraph.feedback(workspace, page.downloaded(keys, tmp_path), client=client)

    def now():
        outcome = paraph.history(workspace, item="i1").outcome
        return outcome.decision, outcome.reviewer, outcome.action

    assert listed(page) == ["i1"] and set(page.texts(".references b")) == {"writer-01", "writer-02"}
    assert (give("2 e").references_added, now()) == (1, ("genuine", "desk-2", "pay"))
    assert (give("u e").references_withdrawn, now()) == (1, (None, None, "hold"))

    page.press("2")
    overruling = manifest(tmp_path / "chief.csv", [{"item": "i1", "decision": "forged", "reviewer": "chief"}])
    both = paraph.feedback(workspace, [overruling, page.downloaded("e", tmp_path)], client=client)
    assert [one.item for one in both.disagreements] == ["i1"]
    noted = give("k n o k Escape e")
    assert (noted.recorded, noted.references_added, now()) == (1, 0, ("forged", "chief", "return"))
    assert not page.faults
