"""Uploading, fetching and deleting media files."""

import gzip
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from campaigns import deleting
from campaigns.models import Evaluation
from mtcore.files import limits
from mtcore.models import MediaFile, TestSet
from mtcore.web.media import sending
from tests.builders import upload
from tests.media_files import picture, recording, zipped

TABLE = "source,media,context,alpha\nOne,pics/a.png,Be brief.,Eins\n,b.wav,,Zwei\nThree,c.png,,Drei"
FILES = {"pics/a.png": picture(), "b.wav": recording()}


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: sorted(path.read_bytes() for path in tmp_path.glob("media/*"))


def as_files(files):
    return [SimpleUploadedFile(name, content) for name, content in files.items()]


def fields(files, table=TABLE):
    languages = {"source_lang": "en", "target_lang": "de"}
    return {"name": "T", "source": upload("t.csv", table), "media": as_files(files), **languages}


def post(api, files, table=TABLE):
    return api.post("/api/v1/testsets/", fields(files, table), format="multipart")


def add(api, path, files, **more):
    return api.post(f"/api/v1/{path}/media/", {"media": as_files(files)} | more, format="multipart")


def listed(api, testset):
    files = api.get(f"/api/v1/testsets/{testset}/media/").json()
    return {file["name"]: (file["content_type"], file["segments"]) for file in files}


def test_the_preview_says_what_matched_and_that_raters_see_the_notes(editor, project, stored):
    clutter = {"__MACOSX/m/._b.wav": b"x", "m/.DS_Store": b"x", "m/readme.txt": b"Hello"}
    files = {"m.zip": zipped({"m/Pics/A.PNG": picture(), "m/b.wav": recording()} | clutter)}
    address = f"/projects/{project.pk}/testsets/new/"
    page = " ".join(editor.post(address, fields(files)).text.split())
    for words in (
        "2 segments get a media file: 1 picture, 1 recording and 0 videos matched.",
        "Segment 1: m/Pics/A.PNG",
        "but that are not uploaded: c.png.",
        "and that were left out: m/readme.txt.",
        "Raters will see these notes.",
    ):
        assert words in page
    assert "is blank" not in page and not stored()
    saved = editor.post(address, fields(files) | {"save": "1"}, follow=True)
    assert "1 segment names a media file that is not uploaded." in saved.text
    assert stored() == sorted(FILES.values())


def test_the_type_comes_from_the_content(api):
    table = "source,media\nOne,a.html\nTwo,b.png\nThree,c.mp3"
    files = {"a.html": picture(form="JPEG"), "b.png": recording(), "c.mp3": picture(form="WEBP")}
    assert listed(api, post(api, files, table).json()["id"]) == {
        "a.html": ("image/jpeg", [1]),
        "b.png": ("audio/wav", [2]),
        "c.mp3": ("image/webp", [3]),
    }


def test_a_zip_from_macos_keeps_its_letters(api):
    name = "Ku\u0308che.png".encode()  # Decomposed, and without the flag for UTF-8.
    archive = zipped({"x" * len(name): picture()}).replace(b"x" * len(name), name)
    assert post(api, {"m.zip": archive}, "source,media\nOne,Küche.png").json()["warnings"] == []


@pytest.mark.parametrize(
    "table",
    [
        "audio,alpha,beta\na.wav,Eins,Uno\nb.wav,Zwei,Due\nc.wav,Drei,Tre",
        "audio;source;alpha;beta\na.wav;;Eins;Uno\nb.wav;;Zwei;Due\nc.wav;;Drei;Tre",
        "audio,system,target\na.wav,alpha,Eins\nb.wav,alpha,Zwei\nc.wav,alpha,Drei\n"
        "c.wav,beta,Tre\nb.wav,beta,Due\na.wav,beta,Uno",
    ],
)
def test_a_test_set_needs_no_transcripts(api, table):
    reply = post(api, dict.fromkeys(["a.wav", "b.wav", "c.wav"], recording()), table).json()
    testset = TestSet.objects.get(pk=reply["id"])
    assert list(testset.segments.values_list("source", flat=True)) == [""] * 3
    output = {"system": "gamma", "file": upload("g.txt", "Un\nDeux\nTrois")}
    api.post(f"/api/v1/testsets/{testset.pk}/outputs/", output, format="multipart")
    assert [each.texts[0] for each in testset.outputs.all()] == ["Eins", "Uno", "Un"]


def damaged():
    archive = bytearray(zipped({"b.wav": recording(5)}, zipfile.ZIP_STORED))
    archive[60_000] ^= 0xFF  # Far behind the bytes that tell its type.
    return bytes(archive)


def bomb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("b.wav", recording() + bytes(limits.ANY_GROWTH_BYTES))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {"c.png": b"<svg xmlns='http://www.w3.org/2000/svg'/>"}, "c.png is no picture"),
        (lambda: {"c.png": b"<!doctype html><p>Not found"}, "c.png is no picture"),
        (lambda: {"c.png": picture(form="TIFF")}, "Save it as PNG"),
        (lambda: {"m.zip": zipped({"c.png": b""})}, "c.png is no picture"),
        (lambda: {"c.png": b""}, "c.png is no picture"),
        (lambda: {"b.wav": b"OggS" + bytes(24) + b"\x80theora"}, "b.wav is no picture"),
        (lambda: {"m.tar.gz": gzip.compress(picture())}, "m.tar.gz is an archive, but no zip"),
        (lambda: {"c.png": picture() + bytes(limits.MOST_PICTURE_BYTES)}, "limit of 20 MB"),
        (lambda: {"m.zip": zipped(FILES)[:-30]}, "damaged ZIP"),
        (lambda: {"a.png": picture(), "m.zip": damaged()}, "b.wav is damaged"),
        (lambda: {"m.zip": bomb()}, "unpack to more than the limit of 50 MB"),
        (lambda: {"m.zip": zipped({"../b.wav": recording()})}, "leads outside"),
        (lambda: {"m.zip": zipped(FILES), "b.wav": recording(2)}, "several files named b.wav"),
        (lambda: {f"{n}.png": b"x" for n in range(101)}, "Pack more than that into a zip"),
    ],
)
def test_a_refused_upload_leaves_nothing(
    api, stored, django_capture_on_commit_callbacks, files, cause
):
    with django_capture_on_commit_callbacks(execute=True):
        reply = post(api, files())
    assert reply.status_code == 400 and cause in reply.text
    assert not (TestSet.objects.exists() or MediaFile.objects.exists() or stored())


def test_files_need_a_column_that_names_them(api):
    assert "needs a column headed media" in post(api, FILES, "source,alpha\nOne,Eins").text


def test_files_are_added_and_replaced_later(
    api, editor, stored, django_capture_on_commit_callbacks
):
    testset = post(api, {"m.zip": zipped(FILES)}).json()["id"]
    later = {"c.png": picture("C"), "a.png": picture("Another A")}
    reply = add(api, f"testsets/{testset}", later, preview=True)
    assert (reply.status_code, reply.json()["warnings"], len(stored())) == (200, [], 2)
    with django_capture_on_commit_callbacks(execute=True):
        editor.post(f"/testsets/{testset}/media/", {"media": as_files(later), "save": "1"})
    assert stored() == sorted([*later.values(), recording()])
    assert list(listed(api, testset)) == ["a.png", "b.wav", "c.png"]
    assert "None of the files fits" in add(api, f"testsets/{testset}", {"z.png": picture()}).text


def test_an_evaluations_test_sets_share_a_file_until_the_last_is_deleted(
    api, stored, django_capture_on_commit_callbacks
):
    table = upload("t.csv", "en,de,fr,video,context\nOne,Eins,Un,b.wav,Hi\nTwo,Zwei,Deux,c.png,")
    sent = {"name": "E", "file": table, "media": as_files({"b.wav": recording()})}
    reply = api.post("/api/v1/evaluations/upload/", sent, format="multipart").json()
    assert (reply["media"]["missing"], reply["notes"]["shown"]) == (["c.png"], True)
    assert add(api, f"evaluations/{reply['id']}", {"c.png": picture()}).status_code == 201
    first, second = Evaluation.objects.get().testsets()
    assert list(listed(api, first.pk)) == list(listed(api, second.pk)) == ["b.wav", "c.png"]
    for testset, left in ((first, 2), (second, 0)):
        with django_capture_on_commit_callbacks(execute=True):
            deleting.delete(testset)
        assert len(stored()) == MediaFile.objects.count() == left


def test_a_projects_files_go_with_it(api, stored, django_capture_on_commit_callbacks):
    post(api, {"m.zip": zipped(FILES)})
    assert stored()
    with django_capture_on_commit_callbacks(execute=True):
        deleting.delete(TestSet.objects.get().project)
    assert not stored()


@pytest.fixture
def clip(api, monkeypatch):
    """The address of a recording that is longer than a range."""
    monkeypatch.setattr(sending, "LONGEST_RANGE", 5000)
    post(api, {"b.wav": recording()})
    return f"/media/{MediaFile.objects.get().pk}/"


@pytest.mark.parametrize(
    ("wanted", "start", "stop"),
    [
        ("0-0", 0, 1),
        ("100-199", 100, 200),
        ("0-", 0, 5000),
        ("16000-99999", 16000, 16044),
        ("-10", 16034, 16044),
        ("-99999", 0, 5000),
    ],
)
def test_a_range_is_sent_in_one_short_piece(editor, clip, wanted, start, stop):
    reply = editor.get(clip, headers={"Range": f"bytes={wanted}"})
    assert (reply.status_code, reply.content) == (206, recording()[start:stop])
    assert reply["Content-Range"] == f"bytes {start}-{stop - 1}/16044"


def test_a_reply_cannot_run_names_no_file_and_is_checked_again(editor, clip):
    reply = editor.head(clip)
    assert (reply["Content-Type"], reply["Content-Length"]) == ("audio/wav", "16044")
    assert reply["X-Content-Type-Options"] == "nosniff"
    assert reply["Content-Security-Policy"].startswith("default-src 'none'")
    assert "b.wav" not in str(reply.headers) and reply["Cache-Control"] == "private, no-cache"
    assert editor.get(clip, headers={"If-None-Match": reply["ETag"]}).status_code == 304
    assert editor.get(clip, headers={"Range": "bytes=16044-"}).status_code == 416
    assert editor.get(clip, headers={"Range": "nonsense"}).getvalue() == recording()
    MediaFile.objects.get().path.unlink()
    assert editor.get(clip).status_code == 404


def test_only_two_whole_downloads_hold_a_thread(editor, clip):
    slow = [editor.get(clip) for _ in range(2)]
    assert editor.get(clip).status_code == 503
    assert editor.get(clip, headers={"Range": "bytes=0-"}).status_code == 206
    assert [reply.getvalue() for reply in slow] == [recording()] * 2
    assert editor.get(clip).getvalue() == recording()
