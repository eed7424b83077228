"""Fills in what shares and true counts need, for the campaigns that are launched already."""

from collections import defaultdict
from itertools import chain

from django.db import migrations
from django.db.models import Count, F, Q, Sum

from evalsite.common.scripts import words

ANSWERED = Q(number__isnull=False)


def _chunks(ids):
    return (ids[start : start + 900] for start in range(0, len(ids), 900))


def _count_words(campaign):
    by_count = defaultdict(list)
    for pk, source in campaign.passages.values_list("pk", "segment__source").iterator():
        by_count[len(words(source))].append(pk)
    items = campaign.items.model.objects.filter(is_whole=False)
    for count, ids in by_count.items():
        for some in _chunks(ids):
            items.filter(passage__in=some).update(words=count)


def _count_seats(campaign, unwritten):
    """`planned` used to grow when a document changed hands, and a dropped control kept its seat."""
    items = campaign.items.model.objects
    lost = campaign.assignments.filter(participant__isnull=False, pending=False, number=None)
    crowded = campaign.items.annotate(rows=Count("assignments")).filter(rows__gt=F("seats"))
    ids = sorted({*lost.values_list("item", flat=True), *crowded.values_list("pk", flat=True)})
    is_live = (
        Q(assignments__participant=None)
        | Q(assignments__pending=True)
        | Q(assignments__number__isnull=False)
    )
    for some in _chunks(ids):
        items.filter(pk__in=some).update(is_dealt_again=True)
        controls = items.filter(pk__in=some, original__isnull=False)
        dropped = controls.annotate(live=Count("assignments", filter=is_live))
        for pk, live in list(dropped.filter(live__lt=F("seats")).values_list("pk", "live")):
            items.filter(pk=pk).update(seats=live)
    if ids:
        campaign.planned = campaign.items.aggregate(all=Sum("seats"))["all"] + unwritten


def _reserve_for_crowd(campaign):
    """Each worker, and each who is yet to join, gets the seats that they would have come to."""
    free = campaign.assignments.filter(participant=None)
    seats = defaultdict(list)
    for batch, seat in free.values_list("batch", "seat").distinct().order_by("batch", "seat"):
        seats[batch].append(seat)

    def reserve(whose, batches, count):
        for batch in batches:
            if count <= 0:
                return
            if seats[batch]:
                free.filter(batch=batch, seat=seats[batch].pop(0)).update(reserved=whose)
                count -= 1

    end = campaign.batches
    workers = campaign.participants.filter(is_crowd=True)
    for worker in workers.filter(revoked=False, code="").order_by("pk"):
        # Past the end, a worker's cursor counted on from the start.
        ahead = (n % end for n in range(worker.next_batch, end + worker.first_batch))
        reserve(worker.pk, ahead, campaign.crowd_batches - worker.batches_taken)
    joined = workers.count()
    for place in range(campaign.crowd_size - workers.filter(revoked=False).count()):
        start = (joined + place) * campaign.crowd_batches % end
        reserve(-1 - place, chain(range(start, end), range(start)), campaign.crowd_batches)


def _count_raters_work(campaign):
    assignments = campaign.assignments.model.objects
    amount = {"screens": Count("pk"), "words": Sum("item__words", default=0)}
    for rater in campaign.participants.all():
        answered = assignments.filter(ANSWERED, participant=rater)
        rater.words = answered.aggregate(**amount)["words"]
        rater.flagged = answered.filter(flagged=True).count()
        if rater.is_crowd:
            held = assignments.filter(participant=rater, pending=True)
            reserved = campaign.assignments.filter(participant=None, reserved=rater.pk)
            parts = [rows.aggregate(**amount) for rows in (held, reserved)]
            rater.screens_left = sum(part["screens"] for part in parts)
            rater.words_left = sum(part["words"] for part in parts)
        rater.save()


def fill_in(apps, schema_editor):
    flags = apps.get_model("campaigns", "Judgement").objects.filter(
        flagged=True, revision=F("assignment__revision")
    )
    assignments = apps.get_model("campaigns", "Assignment").objects
    assignments.filter(pk__in=flags.values("assignment")).update(flagged=True)
    goals = apps.get_model("campaigns", "Goal").objects
    unwritten = dict(goals.values_list("campaign", "unwritten"))
    campaigns = apps.get_model("campaigns", "Campaign").objects
    for campaign in campaigns.filter(is_imported=False, state__in=["open", "paused", "closed"]):
        _count_words(campaign)
        _count_seats(campaign, unwritten.get(campaign.pk, 0))
        if campaign.batches:
            _reserve_for_crowd(campaign)
        _count_raters_work(campaign)
        # A worker then deals again what excluded, revoked and capped raters have left.
        stopped = Q(excluded=True) | Q(revoked=True) | Q(cap__isnull=False)
        campaign.is_unsettled = campaign.participants.filter(stopped).exists()
        campaign.save()


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0007_stretches_and_domains")]
    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
