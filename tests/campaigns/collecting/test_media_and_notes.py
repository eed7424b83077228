"""What raters get of a segment's media file, its note and its neighbours."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from campaigns.collecting.blinding import preview_items
from campaigns.collecting.raters import revoke
from campaigns.planning.drafts import workload_of
from campaigns.planning.material import Material
from campaigns.ratings.judgements import own_ratings
from evalsite.common.errors import InputError
from mtcore.models import MediaFile, TestSet
from mtcore.testsets.media.storing import add_media
from mtcore.testsets.media.uploads import MediaUpload
from tests.builders import ApiClient, make_campaign, make_draft, rate, upload
from tests.media_files import picture

TABLE = """document,source,media,context,comment,reference,alpha,beta
d,Spoken one,hush1.png,Be brief.,hush,R1,A1,B1
d,Written two,,,hush,R2,A2,B2
d,,hush3.png,,hush,R3,A3,B3"""
FILES = {"hush1.png": picture("1"), "hush3.png": picture("3")}


def uploaded(api, text=TABLE, files=FILES, name="t.csv"):
    fields = {"name": "T", "source_lang": "en", "target_lang": "de", "source": upload(name, text)}
    fields["media"] = [SimpleUploadedFile(*file) for file in files.items()]
    testset = TestSet.objects.get(
        pk=api.post("/api/v1/testsets/", fields, format="multipart").json()["id"]
    )
    if not testset.outputs.filter(is_reference=False).exists():
        output = {"system": "alpha", "file": upload("a.txt", "A1\nA2\nA3")}
        api.post(f"/api/v1/testsets/{testset.pk}/outputs/", output, format="multipart")
    return testset


def seen(campaign):
    """By the segment's number, an item as its rater gets it."""
    client, items = ApiClient(campaign.participants.first().token), {}
    while (reply := client.get("/api/v1/rate/next/")).status_code == 200:
        assert "hush" not in reply.text
        item = items[int(reply.json()["candidates"][0]["text"][-1])] = reply.json()
        flag = {"key": "k", "flagged": True}
        assert client.post(f"/api/v1/rate/{item['assignment']}/", flag).status_code == 201
    return items


def test_an_item_has_its_file_and_its_note(api):
    campaign = make_campaign(uploaded(api), raters=1)
    items, client = seen(campaign), ApiClient(campaign.participants.get().token)
    assert (items[1]["source"], items[1]["note"], items[3]["source"]) == (
        "Spoken one",
        "Be brief.",
        "",
    )
    assert not {"media", "note"} & items[2].keys()
    for number in (1, 3):
        (file,) = items[number]["media"]
        reply = client.get(file["url"])
        assert (file["kind"], reply.content) == ("image", picture(str(number)))
        assert "hush" not in str(reply.headers)


def test_a_hidden_transcript_is_no_neighbour_either(api):
    items = seen(make_campaign(uploaded(api), raters=1, settings={"transcript": False}))
    assert "Spoken" not in str(items) and items[1]["media"]
    assert items[2]["source"] == "Written two"


def test_only_the_rater_who_holds_the_item_gets_the_file(api):
    testset = uploaded(api)
    holder, other = make_campaign(testset, selection=[1]).participants.all()
    first, third = MediaFile.objects.order_by("name").values_list("pk", flat=True)

    def status(rater, file, client=None):
        client = client or ApiClient(rater.token)
        return client.get(f"/api/v1/rate/media/{rater.pk}/{file}/").status_code

    assert status(holder, first) == 404  # Not before it is dealt.
    rate(holder)
    assert [status(holder, first), status(holder, third), status(other, first)] == [200, 404, 404]
    assert status(holder, first, ApiClient(other.token)) == 404
    assert status(holder, first, Client()) == 401
    browser = Client()
    cookie = browser.get(holder.get_absolute_url()).cookies["rater"]
    assert cookie["httponly"] and cookie["path"] == f"/api/v1/rate/media/{holder.pk}/"
    assert status(holder, first, browser) == 200
    assert browser.get("/api/v1/rate/next/").status_code == 401
    assert browser.get(f"/media/{first}/").status_code == 302
    revoke(holder)
    assert status(holder, first, browser) == 401


@pytest.mark.parametrize(
    ("protocol", "settings"), [("sxs-fluency", {}), ("da", {"against": "reference"})]
)
def test_a_screen_without_the_source_has_no_file(api, protocol, settings):
    campaign = make_campaign(uploaded(api), protocol, raters=1, settings=settings)
    assert [each for each in seen(campaign).values() if "media" in each] == []
    rater = campaign.participants.get()
    address = f"/api/v1/rate/media/{rater.pk}/{MediaFile.objects.first().pk}/"
    assert ApiClient(rater.token).get(address).status_code == 404


def test_a_researchers_preview_has_the_files(api, editor):
    items = preview_items(make_draft(uploaded(api), selection=[1]))
    assert editor.get(items[0]["media"][0]["url"]).content == picture("1")


def test_a_draft_takes_in_later_files_and_a_launched_campaign_keeps_its_own(api, editor):
    testset = uploaded(api, files={"hush1.png": picture("1")})
    launched, draft = make_campaign(testset, raters=1), make_draft(testset)
    assert "names a media file that is not uploaded" in editor.get(draft.get_absolute_url()).text
    assert workload_of(draft).segments == 2
    add_media([testset], [MediaUpload(name, picture("New")) for name in FILES], save=True)
    assert workload_of(draft).segments == 3
    assert len(Material.of(launched).eligible()) == 2  # As a goal plans on.
    client = ApiClient(launched.participants.get().token)
    assert client.get(seen(launched)[1]["media"][0]["url"]).content == picture("1")


def test_private_notes_reach_only_the_campaigns_after_they_are_released(api):
    testset = uploaded(api, TABLE.replace("context", "note"))
    before = make_campaign(testset, raters=1)
    assert api.put(f"/api/v1/testsets/{testset.pk}/notes/", {"shown": True}).status_code == 200
    testset.refresh_from_db()
    assert seen(make_campaign(testset, raters=1))[1]["note"] == "Be brief."
    before.refresh_from_db()
    assert "note" not in seen(before)[1] and not Material.of(before).shows_notes


@pytest.mark.parametrize("heading", ["context", "note"])
def test_a_download_keeps_whom_the_notes_are_for(api, heading):
    testset = uploaded(api, TABLE.replace("context", heading))
    text = api.get(f"/api/v1/testsets/{testset.pk}/texts.csv").getvalue().decode()
    assert bool(uploaded(api, text).notes_shown_since) == (heading == "context")


@pytest.mark.parametrize(
    ("name", "text", "before"),
    [
        ("t.txt", "One\nTwo\nThree", "One"),
        ("t.csv", "document,source\nd,One\nd,Two\nd,Three", "One"),
        ("t.csv", "document,source\n,One\n,Two\nd,Three", None),
        ("t.csv", "key,source\na,One\nb,Two\nc,Three", None),
        ("t.json", '{"a": "One", "b": "Two", "c": "Three"}', None),
        ("t.po", "".join(f'msgid "{text}"\nmsgstr ""\n\n' for text in "abc"), None),
    ],
)
def test_strings_without_documents_have_no_neighbours(api, name, text, before):
    item = seen(make_campaign(uploaded(api, text, {}, name), raters=1))[2]
    assert (item["before"], bool(item["after"])) == (before, bool(before))


def test_ratings_without_the_transcript_are_not_reused_with_it(api):
    testset = uploaded(api)
    origin = make_campaign(testset, settings={"transcript": False})
    with pytest.raises(InputError, match="did not see the transcripts"):
        make_draft(testset, reuse=[origin.pk])


@pytest.mark.parametrize("protocol", ["da", "postedit"])
def test_there_are_results_without_any_source_text(api, protocol):
    rows = [f"{n}.png,A{n},B{n}" for n in range(8)]
    files = {f"{n}.png": picture() for n in range(8)}
    testset = uploaded(api, "\n".join(["media,a,b", *rows]), files)
    campaign = make_campaign(testset, protocol, dealing="shares")
    for rater in campaign.participants.all():
        client = ApiClient(rater.token)
        for number in range(rater.screens_left):
            item = client.get("/api/v1/rate/next/").json()
            given = {"edited": f"C{number}"} if protocol == "postedit" else {"scores": [number]}
            reply = client.post(
                f"/api/v1/rate/{item['assignment']}/", given | {"key": "k", "seconds": 5}
            )
            assert reply.status_code == 201
    assert api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()["systems"]


def test_post_editing_is_measured_by_a_hidden_transcript(api):
    plan = {"settings": {"transcript": False}, "selection": [1], "raters_per_item": 3}
    campaign = make_campaign(uploaded(api), "postedit", raters=3, **plan)
    client = ApiClient(campaign.participants.first().token)
    item = client.get("/api/v1/rate/next/").json()
    reply = client.post(f"/api/v1/rate/{item['assignment']}/", {"key": "k", "edited": "Eins"})
    assert "Spoken" not in f"{item} {reply.text}"
    assert [rating.source_words for rating in own_ratings(campaign)] == [2]
