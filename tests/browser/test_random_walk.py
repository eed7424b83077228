"""One rater on two browsers does whatever comes to mind, and nothing that they meant is lost.

The walk keeps its own books, from the `input` events on the page and from what the server holds.
`WALKS=100` with `--long` runs that many seeds.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import pytest
from playwright.sync_api import BrowserContext, Page, expect

from tests.browser.rated_campaign import RatedCampaign
from tests.browser.steps import close_offline
from tests.running_site import wait_for
from tests.scheduling import sweep

STEPS = 45
WATCH = """
  const byId = (id) => document.getElementById(id);
  const send = fetch;
  Object.assign(window, { requests: 0, typed: [], losesReplies: false });
  window.fetch = async (url, options) => {
    requests++;
    try {
      const response = await send(url, options);
      await response.clone().text();
      if (losesReplies && options.method === "POST") throw new TypeError("The reply is lost.");
      return response;
    } finally {
      setTimeout(() => requests--, 20);
    }
  };
  const box = () => document.querySelector("#stage [type=text]");
  window.look = () => ({
    item: Number(byId("stage").dataset.assignment) || null,
    answer: [box()?.value ? Number(box().value) : null, byId("flag").ariaPressed === "true"],
    saysSaved: byId("saved").textContent.includes("All saved"),
    isRevising: byId("count").textContent.includes("of your"),
    isStuck: byId("work").inert,
    isEditable: Boolean(byId("stage").dataset.assignment) && !box().disabled,
    versions: [...document.querySelectorAll(".versions b")].map((b) => b.textContent)
      .filter((text) => text !== "Broken"),
  });
  window.isAtRest = (isCut) => byId("work").inert
    ? isCut && byId("problem").textContent.includes("No connection")
    : !requests && (byId("stage").dataset.assignment || !byId("ending").hidden);
  addEventListener("input", ({ target }) => target.closest("#work") && typed.push(look()));
"""
BLANK = (None, False)


@dataclass
class Browser:
    context: BrowserContext
    tabs: list[Page]
    is_offline: bool = False
    loses_replies: bool = False
    # By item: the score and flag that were last entered here, until the server has them.
    unsaved: dict = field(default_factory=dict)

    @property
    def is_cut(self):
        return self.is_offline or self.loses_replies


class Walk:
    def __init__(self, campaign, pages, rater_api, seed):
        self.campaign, self.api, self.random = campaign, rater_api, Random(seed)
        self.scores = self.random.sample(range(101), 101)  # Each is used once.
        self.meant = {}  # By item: the answers that were not taken back, the latest last.
        self.is_closed = False
        self.browsers = [Browser(page.context, [page]) for page in pages]
        for browser in self.browsers:
            browser.context.add_init_script(f"{{{WATCH}}}")
            campaign.open(browser.tabs[0])
        self.browser = self.browsers[0]

    def run(self):
        for _ in range(STEPS):
            if self.random.random() < 0.3:
                self.browser = self.random.choice(self.browsers)
            if self.browser.tabs and self.random.random() < 0.3:
                self.random.shuffle(self.browser.tabs)
            steps = self.possible_steps()
            self.do(*self.random.choices(list(steps), list(steps.values())))

    @property
    def tab(self):
        return self.browser.tabs[0]

    def look(self):
        self.tab.wait_for_function("isCut => isAtRest(isCut)", arg=self.browser.is_cut)
        return self.tab.evaluate("look()")

    def possible_steps(self):
        """Each with its weight."""
        browser = self.browser
        steps = {self.close_or_reopen_campaign: 4 if self.is_closed else 0.7}
        steps |= {self.reconnect: 4} if browser.is_cut else {}
        if not browser.is_offline and len(browser.tabs) < 2:
            steps[self.open_tab] = 1 if browser.tabs else 20
        if not browser.tabs:
            return steps
        seen = self.look()
        steps[self.close_tab] = 6 if seen["isStuck"] else 1
        if not browser.is_offline:
            steps[self.reload] = 1.5
        if not browser.is_cut:
            steps |= {self.go_offline: 1.5, self.lose_replies: 1, self.use_list: 2}
        if seen["isStuck"]:
            return steps
        steps |= {self.go_back: 5, self.enter: 2}
        if seen["item"] and self.tab.locator(".segment").count():
            steps[self.click_segment] = 5
        if seen["isEditable"]:
            steps |= {self.answer: 10, self.type_score: 8, self.flag: 3}
            steps |= {} if seen["answer"][1] else {self.clear: 1.5}
        if seen["versions"] and not self.is_closed:
            steps[self.choose] = 15
        return steps

    def do(self, step):
        print(self.browsers.index(self.browser), step.__name__)  # Shown if the walk fails.
        step()
        if self.browser.tabs:
            self.look()
            self.note_typing()
        self.check()

    def answer(self):
        self.type_score()
        self.enter()

    def type_score(self):
        self.replace_score(str(self.scores.pop()))

    def clear(self):
        self.replace_score("")

    def replace_score(self, text):
        # Not `fill`, which would wait in vain if the page has just locked the box.
        self.tab.evaluate("document.querySelector('#stage [type=text]').focus()")
        self.tab.keyboard.press("Control+a")
        self.tab.keyboard.insert_text(text) if text else self.tab.keyboard.press("Delete")

    def flag(self):
        self.type_score()
        self.tab.keyboard.press("f")

    def enter(self):
        self.tab.keyboard.press("Control+Enter")

    def go_back(self):
        self.tab.keyboard.press("b")

    def click_segment(self):
        self.random.choice(self.tab.locator(".segment").all()).click()

    def use_list(self):
        self.open_list()
        self.random.choice(self.tab.locator("#items li button, #current").all()).click()

    def open_list(self):
        self.tab.locator("#list").click()
        self.tab.locator("#items[open]:not([aria-busy])").wait_for()

    def choose(self):
        """The rater wants what they entered later."""
        seen = self.look()
        scores = [str(score) for score, _ in self.meant[seen["item"]]]
        saved, own = (scores.index(score) if score in scores else -1 for score in seen["versions"])
        if own <= saved:
            self.take_back(seen["item"])
        name = "Use this answer" if own > saved else "Keep the saved"
        self.tab.get_by_role("button", name=name).click()

    def open_tab(self):
        self.browser.tabs.insert(0, self.browser.context.new_page())
        self.tab.on("dialog", lambda dialog: dialog.accept())
        self.reload()

    def reload(self):
        self.campaign.open(self.tab)

    def close_tab(self):
        tab = self.browser.tabs.pop(0)
        if self.browser.is_offline:
            close_offline(tab)
        else:
            tab.close()

    def go_offline(self):
        self.browser.is_offline = True
        self.browser.context.set_offline(True)

    def lose_replies(self):
        self.browser.loses_replies = True
        self.tab.evaluate("losesReplies = true")

    def reconnect(self):
        self.browser.is_offline = self.browser.loses_replies = False
        self.browser.context.set_offline(False)
        for tab in self.browser.tabs:
            tab.evaluate("losesReplies = false; dispatchEvent(new Event('online'))")

    def close_or_reopen_campaign(self):
        self.is_closed = not self.is_closed
        self.campaign.set_state("closed" if self.is_closed else "open")

    def note_typing(self):
        for seen in self.tab.evaluate("typed.splice(0)"):
            item, answer = seen["item"], tuple(seen["answer"])
            self.take_back(item)
            if answer != BLANK or seen["isRevising"]:
                self.browser.unsaved[item] = answer
            self.meant.setdefault(item, []).extend([] if answer == BLANK else [answer])

    def take_back(self, item):
        """Writing over an answer that is not saved withdraws it."""
        with suppress(KeyError, ValueError):
            answer = self.browser.unsaved.pop(item)
            self.meant[item].remove(answer)

    def on_server(self, item):
        page = self.api.get(f"rate/{item}/page/").raise_for_status().json()
        return next(each for each in page if each["assignment"] == item)

    def is_all_saved(self, browser):
        for item, answer in list(browser.unsaved.items()):
            held = self.on_server(item).get("answer", {})
            if answer == (held.get("scores", [None])[0], held.get("flagged", False)):
                del browser.unsaved[item]
        return not browser.unsaved

    def check(self):
        if self.browser.tabs:
            seen = self.look()  # Before the server is asked, so that it cannot catch up unseen.
            is_saved = self.is_all_saved(self.browser)
            assert is_saved or not seen["saysSaved"], f"“All saved” hides {self.browser.unsaved}."
            if seen["item"] in self.browser.unsaved and not seen["versions"]:
                assert tuple(seen["answer"]) == self.browser.unsaved[seen["item"]]
        for browser in self.browsers:
            self.is_all_saved(browser)
            for tab in browser.tabs:
                self.await_true_header(browser, tab)

    def await_true_header(self, browser, tab):
        """A tab hears of another one's typing a moment later."""

        def is_true():
            return not tab.evaluate("look().saysSaved") or self.is_all_saved(browser)

        wait_for(is_true, "another tab to drop “All saved”", seconds=30)

    def tidy_up(self):
        """The rater returns to each browser, and deals with whatever it says is not saved."""
        self.campaign.set_state("open")
        self.is_closed = False
        for browser in self.browsers:
            self.browser = browser
            self.do(self.reconnect)
            self.do(self.reload if self.browser.tabs else self.open_tab)
            for _ in range(STEPS):
                if self.look()["saysSaved"]:
                    break
                self.do(self.finish_one)
            for tab in self.browser.tabs:
                expect(tab.locator("#saved")).to_contain_text("All saved")

    def finish_one(self):
        seen = self.look()
        if seen["versions"]:
            self.choose()
        elif seen["item"] not in self.browser.unsaved:
            self.open_list()
            self.tab.locator("#unsaved-items button, #current").last.click()
        elif tuple(seen["answer"]) == BLANK:
            self.answer()
        else:
            self.enter()


@pytest.mark.parametrize("seed", sweep(range(int(os.environ.get("WALKS", "3"))), short=1))
@pytest.mark.parametrize("document", [0, 3], ids=["items", "documents"])
def test_the_export_holds_the_last_answers_that_the_rater_meant(site, new_page, document, seed):
    campaign = RatedCampaign(site, 6, document=document)
    with site.api(campaign.token) as api:
        walk = Walk(campaign, [new_page(), new_page()], api, f"{document} {seed}")
        walk.run()
        walk.tidy_up()
        meant = {walk.on_server(item)["source"]: own[-1] for item, own in walk.meant.items() if own}
    exported = {
        row["source"]: row["given_with_flag"] if row["flagged"] == "1" else row["score"]
        for row in campaign.rows()
    }
    assert meant and exported == {
        source: f'{{"score": {score}}}' if flagged else str(score)
        for source, (score, flagged) in meant.items()
    }
