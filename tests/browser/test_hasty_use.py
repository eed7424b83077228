"""Pages that are used faster than the server answers, or are left open in a second tab."""

from playwright.sync_api import expect

from tests.browser.steps import assert_accessible, launch_by_api, preview_csv, start_upload

TABLE = "source,reference,one,two,three\n" + "Satz,Sentence,First,Second,Third\n" * 3
# One script, so that no answer can arrive between the steps.
LEAVE_OUT = """([columns, saves]) => {
  for (const number of columns) {
    const menu = document.getElementById(`column-${number}`);
    menu.value = "ignore";
    menu.dispatchEvent(new Event("change", { bubbles: true }));
  }
  if (saves) document.querySelector("[name=save]").click();
}"""


def test_quick_changes_to_the_columns_and_a_quick_save_all_count(page, site):
    start_upload(page, site, "Hasty", ("de", "en"))
    preview_csv(page, "Source", "texts.csv", TABLE)
    expect(page.get_by_label("System name")).to_have_count(3)

    page.evaluate(LEAVE_OUT, [[3, 4], False])
    expect(page.get_by_label("System name")).to_have_count(1)
    page.evaluate(LEAVE_OUT, [[2], True])
    expect(page.get_by_role("heading", name="Hasty")).to_be_visible()
    translations = page.locator("section", has_text="Translations and scores").locator("tbody th")
    expect(translations).to_have_text(["three"])


def test_a_double_click_sends_a_form_once(page):
    page.wait_for_load_state()
    page.get_by_label("Name").fill("Twice")
    # Nothing is sent, as the first answer would otherwise race with the second click.
    count = "e => { e.preventDefault(); window.sent = (window.sent ?? 0) + 1; }"
    page.evaluate(f"addEventListener('submit', {count})")
    page.get_by_role("button", name="Create project").dblclick()
    assert page.evaluate("window.sent") == 1


def test_an_open_page_says_when_its_subject_is_deleted(page, site):
    campaign, _ = launch_by_api(site, ["One"], {"system": ["Eins"]})
    page.goto(f"/campaigns/{campaign}/")
    other_tab = page.context.new_page()
    other_tab.goto(f"/campaigns/{campaign}/delete/")
    other_tab.locator("main form button").click()
    other_tab.wait_for_url("**/projects/*/")
    expect(page.get_by_text("It may have been deleted")).to_be_visible()


def open_new_draft(page, site):
    """The form of a copy, which is filled in already."""
    campaign, _ = launch_by_api(site, ["One", "Two"], {"system": ["Eins", "Zwei"]})
    page.goto(f"/campaigns/{campaign}/")
    page.get_by_role("link", name="Copy to a new draft").click()
    expect(page.get_by_label("Raters", exact=True)).to_have_value("one")


def review(page):
    page.get_by_role("button", name="Review the plan").click()


def test_going_back_and_sending_again_leads_to_the_same_draft(page, site):
    open_new_draft(page, site)
    assert_accessible(page)
    review(page)
    expect(page.get_by_role("button", name="Launch")).to_be_visible()
    first = page.url
    page.go_back()
    review(page)
    expect(page.get_by_text("had been sent already")).to_be_visible()
    assert page.url == first


def test_a_second_click_or_a_reload_shows_the_same_token(page):
    page.goto("/account/")
    tokens = page.get_by_role("button", name="Revoke")
    before = tokens.count()
    # The first click's request arrives, but a second click makes the browser drop its answer.
    send = "form => fetch('', {method: 'POST', body: new FormData(form)}).then(r => r.text())"
    dropped = page.locator("main form").first.evaluate(send)
    page.get_by_role("button", name="Create a token").click()
    assert page.get_by_label("New token").input_value() in dropped
    page.reload()
    expect(tokens).to_have_count(before + 1)


def test_a_draft_in_three_tabs(page, site):
    open_new_draft(page, site)
    review(page)
    expect(page.get_by_role("button", name="Launch")).to_be_visible()
    first, second = page.context.new_page(), page.context.new_page()
    for tab in (first, second):
        tab.goto(f"{page.url}edit/")
    first.get_by_label("Sample size").fill("1")
    review(first)
    expect(first.get_by_role("button", name="Launch")).to_be_visible()

    second.get_by_label("Raters", exact=True).fill("Typed")
    review(second)
    expect(second.get_by_role("alert").first).to_contain_text("“Sample size” is now “1”")
    expect(second.get_by_label("Sample size")).to_have_value("1")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("in “Sample size”, so nothing was launched")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("The campaign is open")).to_be_visible()

    review(second)
    expect(second.get_by_text("was launched after you opened this form")).to_be_visible()
    expect(second.get_by_label("Raters", exact=True)).to_have_value("Typed")
    second.get_by_role("button", name="Save as a new draft").click()
    expect(second.get_by_role("heading", name="Campaign (")).to_contain_text("draft")


def test_labels_follow_the_scale_and_a_refused_field_opens_its_fold(page, site):
    open_new_draft(page, site)
    page.get_by_text("What raters see").click()
    page.get_by_label("Scale", exact=True).fill("1-7")
    moved = "1 Not at all\n3 In part\n5 Mostly\n7 Perfectly"
    expect(page.get_by_label("Scale labels")).to_have_value(moved)

    page.locator("[name=seed]").evaluate("field => field.value = -1")
    expect(page.get_by_label("Seed")).to_be_hidden()
    review(page)
    expect(page.get_by_label("Seed")).to_be_focused()
