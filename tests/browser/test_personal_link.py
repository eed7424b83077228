"""A translator who works on two campaigns through one link."""

from playwright.sync_api import expect

from tests.browser.steps import answer, assert_accessible, current_item, launch_by_api

SOURCE = ["one two", "three four five"]
OUTPUTS = {"secret": ["un deux", "trois quatre cinq"]}


def revise_last(page, score):
    """From the last page. Types the score without saving, and returns the one that stood there."""
    assert current_item(page) is None
    page.keyboard.press("b")
    box = page.locator("#work:not([inert]) #stage").get_by_role("textbox")
    earlier = box.input_value()
    page.keyboard.type(score)
    return earlier


def test_a_person_with_two_campaigns(page, new_page, site):
    # A project of its own keeps these people out of the other tests' forms.
    page.get_by_label("Name").fill("Agency")
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/projects/*/")
    project = page.url.split("/")[-2]
    plan = {"languages": ("en", "fr"), "project": project, "raters": ["Rater Z"]}
    running, _ = launch_by_api(site, SOURCE, OUTPUTS, **plan)
    with site.api(site.token) as api:
        testset = api.get(f"campaigns/{running}/").json()["testset"]

    page.get_by_role("link", name="Raters").click()
    crowd = "".join(f"Linguist {number}\ten fr\n" for number in range(60))
    page.get_by_label("Names, or rows").fill(f"{crowd}Rater Z\tEnglish, French\tyes")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("Added 61 raters")).to_be_visible()
    page.get_by_label("Name or language").fill("rater z")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name="Rater Z").click()
    page.get_by_role("checkbox", name="English → French").check()
    assert_accessible(page)
    page.get_by_role("button", name="Link the ticked raters").click()
    expect(page.get_by_text("Linked Rater Z to 1 campaign")).to_be_visible()
    person, link = page.url, page.get_by_label("Personal link").input_value()

    page.goto(f"/testsets/{testset}/campaigns/new/?protocol=da")
    search = page.get_by_label("Find raters by name or language")
    search.fill("rater z")
    search.press("Enter")
    page.get_by_role("checkbox", name="Rater Z").check()
    search.fill("linguist 59")
    expect(page.get_by_role("checkbox", name="Linguist 59")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Review the plan").click()
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("find it under their personal links")).to_be_visible()

    phone = new_page(viewport={"width": 360, "height": 740})
    phone.goto(link)
    tasks = phone.get_by_role("region")
    expect(tasks).to_have_count(2)
    expect(tasks.last.get_by_role("row", name="Left 2 5")).to_be_visible()
    assert_accessible(phone)
    tasks.last.get_by_role("link", name="Start").click()
    answer(phone, "70")
    assert answer(phone, "80") is None
    phone.get_by_role("link", name="Back to your tasks").click()
    expect(tasks.last).to_contain_text("Finished")
    expect(tasks.last.get_by_role("row", name="Done 2 5")).to_be_visible()

    tasks.last.get_by_role("link", name="Revise").click()
    revise_last(phone, "5")
    phone.get_by_role("link", name="Your tasks", exact=True).click()
    expect(tasks.last.get_by_text("Finished")).to_be_visible()
    tasks.last.get_by_role("link", name="Revise").click()
    assert revise_last(phone, "6") == "5"
    phone.goto(link)
    expect(tasks.last.get_by_role("link", name="Not everything is saved")).to_be_visible()
    expect(tasks.last.get_by_text("Finished")).to_be_hidden()
    expect(tasks.first.get_by_text("Not everything is saved")).to_be_hidden()

    tasks.first.get_by_role("link", name="Start").click()
    current_item(phone)
    page.goto(person)
    page.get_by_role("button", name="Replace").click()
    expect(page.get_by_text("No earlier one works")).to_be_visible()
    phone.keyboard.type("50")
    phone.keyboard.press("Enter")
    expect(phone.get_by_role("heading", name="This link does not work")).to_be_visible()
