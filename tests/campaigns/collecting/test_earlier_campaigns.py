"""Campaigns that were running before seats could be reserved go on, with true counts."""

from collections import Counter

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from campaigns.collecting import crowd, redealing
from campaigns.collecting.progress import progress
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from mtcore.models import Output
from tests.builders import make_testset, rate


class Earlier:
    """Writes a campaign's rows as the release with migration 0004 did."""

    def __init__(self, apps, testset, name, **fields):
        self.testset = testset
        self.campaign = apps.get_model("campaigns", "Campaign").objects.create(
            project_id=testset.project_id,
            testset_id=testset.pk,
            name=name,
            protocol_key="da",
            settings_json=protocols()["da"].default_settings().to_json(),
            state="open",
            launched=testset.created,
            **fields,
        )
        self.output = Output.objects.filter(testset=testset).values_list("pk", flat=True).last()
        self.campaign.entries.create(output_id=self.output)

    def item(self, number, batch, seats=1, **fields):
        segment = self.testset.segments.get(number=number)
        shown = {"source": segment.source, "reference": None, "before": None, "after": None}
        passage = self.campaign.passages.create(segment_id=segment.pk, shown=shown)
        candidates = [{"text": "text", "outputs": [self.output]}]
        return self.campaign.items.create(
            passage=passage, candidates=candidates, batch=batch, seats=seats, **fields
        )

    def seat(self, item, rater=None, seat=0, **fields):
        return self.campaign.assignments.create(
            item=item, batch=item.batch, seat=seat, participant=rater, order=[0], **fields
        )

    def answer(self, item, rater, flagged=False):
        rater.done += 1
        rater.save()
        row = self.seat(item, rater, number=rater.done, revision=1)
        answers = [] if flagged else [{"score": 50}]
        row.judgements.create(revision=1, key="key", answers=answers, flagged=flagged)


def write_handed_over_document(apps, testset):
    earlier = Earlier(apps, testset, "documents", by_document=True, planned=5, share=2)
    people = earlier.campaign.participants
    leaver, stayer = people.create(name="leaver"), people.create(name="stayer")
    first, second = earlier.item(1, 0), earlier.item(2, 0)
    earlier.answer(first, leaver)
    earlier.seat(second, leaver)
    earlier.seat(earlier.item(1, 0, page=1, original=0, kind="repeat"), leaver)
    earlier.answer(first, stayer)
    earlier.answer(second, stayer)
    earlier.answer(earlier.item(3, 1), stayer, flagged=True)
    earlier.answer(earlier.item(4, 2), people.create(name="excluded", excluded=True))


def write_crowd(apps, testset):
    sizes = {"crowd_size": 3, "crowd_limit": 3, "crowd_batches": 4, "batches": 6, "share": 4}
    earlier = Earlier(apps, testset, "crowd", raters_per_item=2, planned=12, **sizes)
    worker = earlier.campaign.participants.create(
        name="a", is_crowd=True, next_batch=2, batches_taken=2
    )
    items = [earlier.item(n + 1, n, seats=2) for n in range(6)]
    earlier.answer(items[0], worker)
    earlier.seat(items[1], worker, pending=True)
    for item in items:
        for seat in [1] if item.batch < 2 else [0, 1]:
            earlier.seat(item, seat=seat)


def test_counts_become_true_and_a_crowd_keeps_its_shares(transactional_db, project):
    testset = make_testset(project, 6)
    executor = MigrationExecutor(connection)
    newest = executor.loader.graph.leaf_nodes()
    apps = executor.migrate([("campaigns", "0004_standardised_imports")]).apps
    try:
        write_handed_over_document(apps, testset)
        write_crowd(apps, testset)
    finally:
        MigrationExecutor(connection).migrate(newest)

    campaign = project.campaigns.get(name="documents")
    found = progress(campaign)
    assert (found.planned, found.filled, found.flagged) == (4, 2, 1)
    stayer = campaign.participants.get(name="stayer")
    assert (stayer.words, stayer.flagged) == (9, 1)
    redealing.finish_settling()
    assert len(rate(stayer)) == 1 and progress(campaign).filled == 3

    campaign = project.campaigns.get(name="crowd")
    workers = [crowd.join(campaign, name) for name in "cba"]
    assert [(worker.share_screens, worker.share_words) for worker in workers] == [(4, 12)] * 3
    assert [len(rate(worker)) for worker in workers] == [4, 4, 3]
    assert set(Counter(rating.segment for rating in ratings_of(campaign)).values()) == {2}
