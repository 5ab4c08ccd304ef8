from playwright.sync_api import expect

from paraph.reports.enrolment import ShownReference, render_enrolment
from paraph.reports.queue.pictures import SHEET, Drawing
from paraph.synthetic.signatures import sample_inks


def test_left_out_references_come_first_and_all_can_be_searched(browse):
    picture = Drawing(sample_inks(1, 1)[0]).picture
    references = [
        ShownReference("a.png", "a.png", "<i>Ann</i>", True, "", picture),
        ShownReference("b.png", "b.png", "Ben", True, "", picture),
        ShownReference("c.png", "c.png", "Ben", False, "it is blank", None),
    ]
    page = browse(render_enrolment("first", 1, {"used": 1200, "left out": 1}, references))

    assert page.locator(".specimen small").all_text_contents() == ["c.png", "a.png", "b.png"]
    expect(page.locator("#left-out")).to_contain_text("it is blank")
    expect(page.locator(".notice")).to_contain_text("3 of 1,201")
    expect(page.locator("img").first).to_have_js_property("naturalWidth", SHEET[0])
    page.fill("#search", "<i>ann")
    expect(page.locator(".group:visible h3")).to_have_text("<i>Ann</i> 1 reference used")
