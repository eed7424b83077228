"""Pages that are used faster than the server answers, or are left open in a second tab."""

from playwright.sync_api import expect

from tests.browser.steps import launch_by_api, preview_csv, start_upload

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
