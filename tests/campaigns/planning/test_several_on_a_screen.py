"""Plans of ESA and MQM with several translations on a screen."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from campaigns.protocols import protocols
from campaigns.protocols.meetings import EvenScreens
from tests.builders import make_campaign, make_testset


def several(testset, per_screen=3, protocol="esa", **plan):
    options = protocols()[protocol].read_options({"per_screen": per_screen})
    return make_campaign(testset, protocol, settings={"options": options}, **plan)


def spread(counts, keys):
    values = [counts[key] for key in keys]
    return max(values) - min(values)


@pytest.mark.parametrize(("systems", "size"), [(13, 3), (13, 2), (13, 4), (5, 3), (4, 3), (3, 4)])
def test_systems_meet_and_take_each_column_evenly(systems, size):
    deal = EvenScreens(size, Random(1)).deal
    met, columns, sizes = Counter(), Counter(), set()
    for _ in range(100):
        screens = deal([{"text": str(n), "outputs": [n]} for n in range(systems)])
        screens = [[text["outputs"][0] for text in screen] for screen in screens]
        assert sorted(n for screen in screens for n in screen) == list(range(systems))
        assert len(screens) == -(-systems // size)
        for screen in screens:
            sizes.add(len(screen))
            met.update(combinations(sorted(screen), 2))
            columns.update((n, column, len(screen)) for column, n in enumerate(screen))
    assert max(sizes) - min(sizes) <= 1
    assert spread(met, combinations(range(systems), 2)) <= 3
    for n in range(systems):
        for size in sizes:
            assert spread(columns, [(n, column, size) for column in range(size)]) <= 3


def test_in_a_document_each_system_keeps_its_column_although_two_agree_on_a_segment(project):
    outputs = {name: [f"{name} {n}" for n in range(6)] for name in "abc"}
    outputs["b"][1] = outputs["a"][1]
    testset = make_testset(project, 6, outputs=outputs)
    campaign = several(testset, by_document=True, scores_document=True)
    pages = {}
    for item in campaign.items.all():
        pages.setdefault(item.batch, []).append([text["outputs"] for text in item.candidates])
    assert [len(page) for page in pages.values()] == [4, 4]
    assert all(row == page[0] and len(row) == 3 for page in pages.values() for row in page)
