from playwright.sync_api import expect

from paraph.reports.enrolment import ShownAccount, ShownHand, ShownReference, render_enrolment
from paraph.reports.queue.pictures import SHEET, Drawing
from paraph.synthetic.signatures import sample_inks


def test_hands_stand_side_by_side_with_doubts_first_and_all_can_be_searched(browse):
    picture = Drawing(sample_inks(1, 1)[0]).picture

    def hand(writer, item):
        return ShownHand(
            writer, 12, 10 * bool(writer), [ShownReference(item, item, writer or "", "", picture)]
        )

    accounts = [
        ShownAccount("account 1", [hand("<i>Ann</i>", "a.png")], []),
        ShownAccount("account 2", [hand("Ben", "b.png"), hand(None, "c.png")], ["A hand recurs."]),
        ShownAccount("account 3", [], ["No signature could be used."]),
    ]
    left_out = [ShownReference("d.png", "d.png", "Ben", "it is blank", None)]
    page = browse(render_enrolment("first", 1, {"used": 20, "unsigned": 1}, accounts, left_out, 1200))

    assert page.locator(".specimen small").all_text_contents() == ["b.png", "c.png", "d.png", "a.png"]
    holder, unknown = (page.locator(".hand").nth(index).bounding_box() for index in (0, 1))
    assert holder["y"] == unknown["y"] and holder["x"] < unknown["x"]
    expect(page.locator(".hand h4").nth(1)).to_have_text("Not a signatory 12 signatures, 0 used")
    expect(page.locator("#left-out")).to_contain_text("it is blank")
    expect(page.locator(".notice")).to_contain_text("1,200 more")
    expect(page.locator("img").first).to_have_js_property("naturalWidth", SHEET[0])
    page.fill("#search", "<i>ann")
    expect(page.locator(".group:visible h4")).to_have_text("<i>Ann</i> 12 signatures, 10 used")
