"""A campaign with booked raters, from WMT's own files to the sheet that pays them."""

import re
from collections import Counter, defaultdict
from decimal import ROUND_HALF_UP, Decimal

from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import assert_accessible, current_item, read_csv
from tests.campaigns.ratings.test_joining import wmt24

NAMES = [f"Linguist {letter}" for letter in "ABCDEF"]
DROPOUT, CARELESS, IN_BROWSER, *OTHERS = NAMES


class SimulatedRater:
    """Keeps their own account of what they have answered."""

    def __init__(self, site, link):
        self.site, self.link = site, link
        self.words = {}  # By assignment.
        self.seconds = Decimal(0)

    def api(self):
        return self.site.api(self.link.split("/")[-2])

    def work(self, most=None):
        """Returns the sizes that their share had meanwhile."""
        shares = set()
        with self.api() as api:
            first = api.get("rate/next/").raise_for_status()
            item = first.json() if first.content else None
            while item and len(self.words) != most:
                reply = self.answer(api, item, "first")
                if len(self.words) % 20 == 0:
                    self.answer(api, item, "revised")
                shares.add(reply["progress"]["expected"])
                item = reply["next"]
        return shares

    def answer(self, api, item, key):
        seconds = Decimal(len(item["source"])) / 10
        body = {"key": key, "seconds": float(seconds), "scores": [len(item["source"]) % 100]}
        reply = api.post(f"rate/{item['assignment']}/", json=body).raise_for_status()
        self.words[item["assignment"]] = len(item["source"].split())
        self.seconds += seconds
        return reply.json()

    def work_in(self, page, screens):
        sent = []
        page.on("request", lambda request: request.method == "POST" and sent.append(request))
        page.goto(self.link)
        for _ in range(screens):
            assignment = int(current_item(page))
            with self.api() as api:
                items = api.get(f"rate/{assignment}/page/").json()
            (source,) = [item["source"] for item in items if item["assignment"] == assignment]
            self.words[assignment] = len(source.split())
            steps.answer(page, "75")
        expect(page.get_by_text("All saved")).to_be_visible()
        seconds = {request.post_data_json["key"]: request.post_data_json for request in sent}
        self.seconds += sum(Decimal(str(body["seconds"])) for body in seconds.values())


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def row_of(page, name):
    return page.get_by_role("row").filter(has_text=name)


def numbers(texts):
    return [int(text.replace(",", "")) for text in texts]


def shares_on(page):
    """Each rater's share in screens and words, as the Progress page has it."""
    expect(page.get_by_text("ratings are in")).to_be_visible()
    shown = {name: re.findall(r" of ([\d,]+)", row_of(page, name).inner_text()) for name in NAMES}
    return {name: numbers(texts) for name, texts in shown.items()}


def book(page, site, shared):
    """Returns the shares that the plan promised."""
    project = steps.start_upload(page, site, "WMT24 for booked raters", ("en", "hi"))
    for label, paths in wmt24(shared, "en-hi")[0].items():
        page.get_by_label(label, exact=True).set_input_files(paths)
    click(page, "Preview")
    click(page, "Save")
    page.get_by_role("link", name="New campaign").click()
    page.get_by_role("link", name="Direct assessment").click()
    steps.unfold(page)
    page.get_by_label("Raters", exact=True).fill("\n".join(NAMES))
    page.get_by_label("Sample size").fill("40")
    page.get_by_label("Rate whole documents").check()
    click(page, "Review the plan")
    expect(page.get_by_role("heading", name="Shares")).to_be_visible()
    cells = {name: row_of(page, name).get_by_role("cell").all_inner_texts() for name in NAMES}
    click(page, "Launch")
    return project, {name: numbers(row[:2]) for name, row in cells.items()}


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()
    return read_csv(started.value.path().read_bytes())


def test_six_raters_are_booked_one_leaves_one_is_excluded_and_all_are_paid(
    shared, site, page, new_page
):
    project, promised = book(page, site, shared)
    assert shares_on(page) == promised
    words = [words for _, words in promised.values()]
    assert max(words) <= 1.1 * min(words)
    planned = sum(screens for screens, _ in promised.values())
    progress, campaign = page.url, page.url.split("/")[-2]
    links = {name: row_of(page, name).get_by_role("button", name="Copy link") for name in NAMES}
    raters = {n: SimulatedRater(site, link.get_attribute("data-copy")) for n, link in links.items()}

    raters[IN_BROWSER].work_in(screen := new_page(), 5)
    expect(screen.locator("#count")).to_contain_text(f"5 of {promised[IN_BROWSER][0]}")
    screen.close()
    raters[DROPOUT].work(most=23)
    assert raters[CARELESS].work() == {promised[CARELESS][0]}  # The quickest takes no more.

    row_of(page, DROPOUT).get_by_role("link", name="Manage").click()
    for name in OTHERS:
        page.get_by_label(name).check()
    assert_accessible(page)
    click(page, "Move")
    expect(page.get_by_text(f"from {DROPOUT} to")).to_be_visible()
    after_move = shares_on(page)
    assert after_move[DROPOUT][0] == 23 and after_move[IN_BROWSER] == promised[IN_BROWSER]
    row_of(page, DROPOUT).get_by_role("link", name="Manage").click()
    click(page, "Revoke")

    row_of(page, CARELESS).get_by_role("link", name="Manage").click()
    page.get_by_role("link", name="Checks, profile and exclusion").click()
    page.get_by_label("Reason").fill("Scored by the length of the source")
    click(page, "Exclude from the results")
    expect(page.get_by_text("is excluded from the results")).to_be_visible()
    page.goto(progress)
    expect(row_of(page, CARELESS)).to_contain_text("excluded")
    assert_accessible(page)
    final = shares_on(page)
    assert raters[CARELESS].work() == set()
    for name in (IN_BROWSER, *OTHERS):
        assert raters[name].work() == {final[name][0]}
    expect(page.get_by_text(f"{planned:,} of {planned:,} ratings are in")).to_be_visible()
    assert_every_seat_is_filled(steps.stored_ratings(site, campaign), planned)

    page.get_by_role("link", name="Workload").click()
    page.get_by_label("Rate", exact=True).fill("0,035")
    click(page, "Show")
    sheet = download(page, "Download CSV")
    assert [row["rater"] for row in sheet] == NAMES
    for row, rater in zip(sheet, raters.values(), strict=True):
        words = sum(rater.words.values())
        amount = (words * Decimal("0.035")).quantize(Decimal("0.01"), ROUND_HALF_UP)
        found = [row[key] for key in ("screens", "source_words", "active_seconds", "amount")]
        assert list(map(Decimal, found)) == [len(rater.words), words, rater.seconds, amount]
    total = sum(Decimal(row["amount"]) for row in sheet)
    expect(page.get_by_text("that comes to")).to_contain_text(f"{total:,}")
    assert_accessible(page)

    page.goto(f"/projects/{project}/workload/?rate=0.035&per=word")
    assert_accessible(page)
    of_project = download(page, "Download CSV")
    assert [row for row in of_project if row["campaign_id"] == campaign] == sheet


def assert_every_seat_is_filled(ratings, planned):
    """From the export alone: a segment has as many seats as its least rated system has raters."""
    counting = [row for row in ratings if row["rater"] != CARELESS]
    raters = defaultdict(Counter)
    for row in counting:
        raters[row["segment"]][row["system"]] += 1
    assert raters.keys() == {row["segment"] for row in ratings} and len(raters) >= 40
    assert all(len(systems) == 10 for systems in raters.values())
    screens = {(row["segment"], row["item"]) for row in counting}
    assert sum(min(raters[segment].values()) for segment, _ in screens) == planned


def test_a_refresh_keeps_the_search_the_page_and_the_focus(site, page):
    names = [f"{group} {number}" for group in ("early", "late") for number in range(60)]
    lines = [f"line {number}" for number in range(5)]
    campaign, links = steps.launch_by_api(site, lines, {"only": lines}, raters=names)
    page.goto(f"/campaigns/{campaign}/")
    search = page.get_by_label("Find a rater")
    search.fill("LATE")
    search.press("Enter")
    expect(page.get_by_text("Page 1 of 2")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    search.fill("half typ")
    SimulatedRater(site, links[-1]).work(most=1)
    expect(page.get_by_text("1 of 5 ratings are in")).to_be_visible()
    expect(row_of(page, "late 59").get_by_role("cell").first).to_have_text("1")
    expect(page.get_by_role("button", name="Copy link")).to_have_count(10)
    expect(search).to_be_focused()
    expect(search).to_have_value("half typ")


def test_a_crowd_worker_without_work_is_told_that_there_is_no_code(site, new_page):
    campaign, _ = steps.launch_by_api(site, ["a"], {"only": ["b"]}, raters=[], crowd_size=1)
    with site.api(site.token) as api:
        (worker := new_page()).goto(api.post(f"campaigns/{campaign}/launch/").json()["crowd_url"])
        worker.get_by_label("Your worker id").fill("5f3a")
        click(worker, "Start")
        current_item(worker)
        (rater,) = api.get(f"campaigns/{campaign}/raters/").json()
        api.put(f"raters/{rater['id']}/exclusion/", json={"reason": "Joined twice"})
    worker.reload()
    expect(worker.locator("#ending")).to_contain_text("no completion code without work")
