"""Which files a segment's name for its media means."""

import unicodedata

import pytest

from mtcore.testsets.formats.base import Place
from mtcore.testsets.media.matching import files_of_segments, match_names


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("a.png", "export/pictures/a.png"),
        ("assets/en/speech/a.mp4", "a.mp4"),
        ("assets/a.mp4", "clips/a.mp4"),
        ("Clip.MP4", "clip.mp4"),
        (r'"C:\Users\me\a.png"', "a.png"),
        ("./a.png", "a.png"),
        ("https://example.org/x/a%20b.png?size=2", "a b.png"),
        ("Küche.png", unicodedata.normalize("NFD", "Küche.png")),
        ("id_7_283.06-305.98", "speech/id_7_283.06-305.98.mp4"),
        ("shots/a%20b.png", "a b.png"),
        ("100%25.png", "100%25.png"),
        ("At 9.41 AM.png", "At 9.41\N{NARROW NO-BREAK SPACE}AM.png"),
        ("a.jpeg", "x/a.JPG"),
        ("en/talk.mkv", "talk.mp4"),
    ],
)
def test_a_name_finds_its_file_however_it_is_written(name, file):
    found = match_names([name, "absent.png"], [file, "other.png"])
    assert (found.files, found.ambiguous) == ({name: [file]}, set())


@pytest.mark.parametrize(
    "wanted",
    [
        {"en/1.png": "all/en/1.png", "cs/1.png": "all/cs/1.png"},
        {"1.png": "all/1.png", "cs/1.png": "all/cs/1.png"},
        {"1.png": "1.png", "2.png": "2.png", "old/1.png": "old/1.png"},
        {"A.png": "x/A.png", "a.png": "x/a.png"},
        {"A.png": "a.png", "a.PNG": "a.png"},
    ],
)
def test_namesakes_are_told_apart(wanted):
    found = match_names(wanted, set(wanted.values()))
    assert found.files == {name: [file] for name, file in wanted.items()}


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (["1.png"], ["en/1.png", "cs/1.png"]),
        (["en/1.png", "cs/1.png"], ["1.png"]),
        (["talk"], ["talk.mp3", "talk.png"]),
        (["a.bmp"], ["a.png", "a.jpg"]),
        (["a.bmp", "a.tif"], ["a.png"]),
    ],
)
def test_nothing_is_guessed(names, files):
    found = match_names(names, files)
    assert (found.files, found.ambiguous) == ({}, set(names))


def test_one_folders_file_does_not_stand_in_for_anothers():
    assert match_names(["en/1.png", "cs/1.png"], ["en/1.png"]).files == {"en/1.png": ["en/1.png"]}


def test_another_ending_fits_only_a_free_file_of_the_same_kind():
    found = match_names(["a.png", "b.png", "b.jpg"], ["a.mp3", "b.jpg"])
    assert (found.files, found.ambiguous) == ({"b.jpg": ["b.jpg"]}, set())


def shown(places, files):
    types = {file: "image/png" if file.endswith("png") else "video/mp4" for file in files}
    return files_of_segments(places, match_names({p.media for p in places} - {""}, files), types)


@pytest.mark.parametrize("folder", ["multimodal_inputs/77/", "77/", ""])
def test_wmt26s_folder_has_a_screenshot_for_each_post_and_one_of_the_thread(folder):
    posts = [f"{folder}77_{n}-anon.png" for n in range(1, 12)]
    whole = f"{folder}77-all-anon.png"
    files, thread = sorted([*posts, whole]), Place("d", media="multimodal_inputs/77")
    assert shown([thread] * 11, files) == [[post] for post in posts]
    assert shown([thread], files) == [[whole]]
    assert shown([thread] * 3, files) == [[whole]] * 3


def test_wmt25s_folder_is_shown_whole_where_the_document_is_one_segment():
    posts = [f"assets/en/social/9-anon/9-anon_{n}.png" for n in (1, 2)]
    thread = Place("d", media="assets/en/social/9-anon")
    assert shown([thread] * 2, posts) == [posts[:1], posts[1:]]
    assert shown([thread], posts) == [posts]


def test_a_clip_in_a_documents_first_row_is_the_documents_but_a_picture_is_not():
    places = [Place("d", media="a.mp4"), Place("d"), Place("e", media="b.png"), Place("e")]
    places += [Place(media="a.mp4"), Place()]
    expected = [["a.mp4"], ["a.mp4"], ["b.png"], [], ["a.mp4"], []]
    assert shown(places, ["a.mp4", "b.png"]) == expected
