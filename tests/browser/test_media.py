"""Pictures, clips and notes on the rater's screen."""

import json
import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.browser.steps import answer, assert_accessible, current_item, stored_ratings
from tests.browser.test_layout import LAPTOP, PHONE, SMALL_PHONE, assert_sound
from tests.media_files import picture, recording, zipped

NOTE = "Keep it <b>informal</b>."
IS_SHOWN = "selector => document.querySelector(selector)?.naturalWidth > 0"


def launch(site, media, files, **plan):
    """One document, with a segment for each name in `media`."""
    rows = [
        {"document": "d", "source": f"Spoken {n}.", "media": name, "context": NOTE}
        | {"reference": f"Gesagt {n}.", "alpha": f"Eins {n}.", "beta": f"Zwei {n}."}
        for n, name in enumerate(media)
    ]
    with site.api(site.token) as api:
        fields = {"name": "Media", "source_lang": "en", "target_lang": "de"}
        sent = {"source": ("t.jsonl", "\n".join(map(json.dumps, rows))), "media": zipped(files)}
        testset = api.post("testsets/", data=fields, files=sent).raise_for_status().json()
        outputs = [each["id"] for each in testset["outputs"] if not each["is_reference"]]
        draft = {"name": "M", "testset": testset["id"], "outputs": outputs, "raters": ["one"]}
        reply = api.post("campaigns/", json=draft | {"protocol": "da"} | plan)
        campaign = reply.raise_for_status().json()["id"]
        return campaign, api.post(f"campaigns/{campaign}/launch/").json()["raters"][0]["url"]


@pytest.mark.parametrize(
    "protocol", ["da", "sxs-adequacy", "ranking", "adequacy-fluency", "esa", "mqm", "postedit"]
)
def test_every_protocol_shows_the_picture_and_the_note(site, new_page, protocol):
    files = {"a.png": picture()}
    _, link = launch(site, ["a.png"] * 3, files, protocol=protocol, transcript=False)
    page = new_page()
    page.goto(link)
    page.wait_for_function(IS_SHOWN, arg=".passage img")
    expect(page.locator(".note")).to_have_text(f"Note: {NOTE}")
    expect(page.locator(".passage img")).to_be_in_viewport()
    assert "Spoken" not in page.content() and "a.png" not in page.content()
    assert "(empty)" not in page.locator(".passage").aria_snapshot()
    assert_sound(page, LAPTOP, PHONE, SMALL_PHONE)


def test_with_fluency_first_both_wait_for_the_original(site, new_page):
    plan = {"protocol": "adequacy-fluency", "options": {"fluency_first": True}}
    _, link = launch(site, ["a.png"], {"a.png": picture()}, **plan)
    page = new_page()
    page.goto(link)
    current_item(page)
    expect(page.locator("#stage img")).to_have_count(0)
    expect(page.locator(".note")).to_be_hidden()
    page.keyboard.type("3" * page.locator(".cell:not(.later)").count())
    page.keyboard.press("Enter")
    page.wait_for_function(IS_SHOWN, arg=".passage img")
    expect(page.locator(".note")).to_be_visible()


def test_a_documents_clip_plays_on_can_be_sought_and_counts_as_work(site, new_page):
    files = {"talk.wav": recording(seconds=400)}  # More than three of the server's ranges.
    campaign, link = launch(site, ["talk.wav", "", ""], files, by_document=True)
    page = new_page()
    page.clock.install()
    page.goto(link)
    current_item(page)
    page.keyboard.press("p")
    clip = page.locator("audio").element_handle()
    page.wait_for_function("clip => clip.currentTime > 0", arg=clip)
    clip.evaluate("clip => clip.currentTime = 300")
    page.wait_for_function("clip => !clip.seeking && clip.currentTime > 300", arg=clip)
    assert_accessible(page)

    # Two minutes pass without a key, first while it plays and then while it does not.
    for _ in range(4):
        clip.evaluate("clip => new Promise((played) => (clip.ontimeupdate = played))")
        page.clock.run_for(30_000)
    answer(page, "50")
    expect(page.locator("audio")).to_have_count(1)
    assert clip.evaluate("clip => clip.isConnected && !clip.paused && clip.currentTime > 300")
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(120_000)
    answer(page, "60")
    listened, idle = (float(row["seconds"]) for row in stored_ratings(site, campaign))
    assert listened >= 119 and idle < 100


def test_after_a_click_in_the_player_keys_go_on_to_the_answer(site, new_page):
    plan = {"protocol": "esa", "options": {"per_screen": 2}, "by_document": True}
    campaign, link = launch(site, ["talk.wav", ""], {"talk.wav": recording(seconds=60)}, **plan)
    page = new_page()
    page.goto(link)
    current_item(page)
    assert "1 / 2" in page.locator(".passage").aria_snapshot()
    clip = page.locator("audio").element_handle()
    page.wait_for_function("clip => clip.duration > 0", arg=clip)
    clip.evaluate("clip => clip.currentTime = 30")
    page.keyboard.press("j")
    assert clip.evaluate("clip => clip.currentTime") == 25
    clip.click(position={"x": 25, "y": 27})  # Chromium's own button for playing.
    page.wait_for_function("clip => clip.currentTime > 25", arg=clip)
    page.keyboard.type("40\n")
    answer(page, "70")
    assert sorted(float(row["score"]) for row in stored_ratings(site, campaign)) == [40, 70]


def test_a_threads_screenshots_stand_beside_their_segments(site, new_page):
    files = {f"t/t_{n}.png": picture(size=(600 + n, 300)) for n in (1, 2, 3)}
    _, link = launch(site, ["t"] * 3, files, by_document=True, transcript=False)
    page = new_page(viewport={"width": 1280, "height": 1200})
    page.goto(link)
    widths = "[...document.querySelectorAll('#work img')].map((each) => each.naturalWidth).join()"
    page.wait_for_function(f"() => {widths} === '601,602,603'")
    page.keyboard.press("p")
    expect(page.get_by_role("dialog", name="Picture")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog", name="Picture")).to_have_count(0)
    answer(page, "70")
    page.wait_for_function("() => document.querySelector('.passage img').naturalWidth === 602")


def test_a_file_that_fails_says_so_and_can_be_tried_again(site, new_page):
    _, link = launch(site, ["a.png"], {"a.png": picture()})
    page = new_page()
    page.route("**/rate/media/**", lambda route: route.abort(), times=1)
    page.goto(link)
    page.get_by_role("button", name="Try again").click()
    page.wait_for_function(IS_SHOWN, arg=".passage img")
    expect(page.get_by_text("could not be loaded")).to_be_hidden()


@contextmanager
def stalling_media(site):
    """A proxy on loopback that never answers a request for media. Yields its port and those."""
    stalled = []

    def pass_on(source, target):
        with suppress(OSError), source, target:
            while data := source.recv(1 << 16):
                if data.startswith(b"GET /api/v1/rate/media/"):
                    stalled.append(data.split()[1])
                else:
                    target.sendall(data)

    def accept(listener):
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", site.port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pass_on, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield listener.getsockname()[1], stalled
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("content", [picture(), recording()], ids=["pictures", "clips"])
def test_downloads_that_never_end_hold_up_no_rating(site, new_page, content):
    """There are more of them than the six connections that the browser has."""
    files = {f"{n}.bin": content for n in range(8)}
    campaign, link = launch(site, list(files), files, by_document=True, transcript=False)
    page = new_page()
    with stalling_media(site) as (port, stalled):
        page.goto(link.replace(str(site.port), str(port)), wait_until="commit")
        for number in range(1, 9):
            current_item(page)
            while len(set(stalled)) < number:
                page.wait_for_timeout(20)
            answer(page, "50")
    assert len(stored_ratings(site, campaign)) == 8
