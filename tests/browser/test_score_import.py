"""From a spreadsheet of scores to the comparison."""

from playwright.sync_api import expect

from tests.browser.steps import assert_accessible, preview_csv

TEXTS = b"id,source,A,B\n3,cat,Katze,Hund\n1,rain,Regen,Schnee"
SCORES = "Satz;A;B;Notiz\n1;0,5;7;gut\n3;1,5;;\n"


def test_scores_are_previewed_with_their_roles_and_then_saved(page, site):
    with site.api(site.token) as api:
        fields = {"name": "Scored", "source_lang": "en", "target_lang": "de"}
        testset = api.post("testsets/", data=fields, files={"source": ("a.csv", TEXTS)}).json()[
            "id"
        ]
    page.goto(f"/testsets/{testset}/scores/new/")
    page.get_by_role("link", name="Import scores").click()
    preview_csv(page, "Files", "MetricX.csv", SCORES)
    expect(page.get_by_text("has no system named Satz")).to_be_visible()
    page.get_by_label("Satz", exact=True).select_option("segment")
    expect(page.get_by_text("has no system named Satz")).to_have_count(0)
    expect(page.get_by_role("heading", name="MetricX (lower is better)")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Imported MetricX for 2 systems.")).to_be_visible()

    page.goto(f"/testsets/{testset}/scores/new/")
    page.evaluate("window.confirm = question => { window.asked = question; return false; }; 0")
    page.get_by_role("button", name="Delete").click()
    assert page.evaluate("window.asked") == "Delete MetricX for all systems?"
    page.reload()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Imported scores and perplexities")).to_have_count(0)
