"""The parts that keep rating quick under load. benchmarks/load.py measures what they achieve."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import IntegrityError, connection, transaction
from django.forms import model_to_dict

from campaigns.models import Assignment
from evalsite.common.prepared import Prepared
from tests.builders import make_campaign, make_testset, rate


def test_a_prepared_query_gives_what_the_orm_gives(project, django_assert_num_queries):
    def build(name, batch):
        rows = Assignment.objects.select_related("participant", "item__passage")
        return rows.filter(batch__gte=batch, participant__name=name, revision=1).order_by("-pk")

    def contents(row):
        return row and list(map(model_to_dict, [row, row.participant, row.item, row.item.passage]))

    for rater in make_campaign(make_testset(project)).participants.all():
        rate(rater, most=4)
    prepared = Prepared(build, str, int)
    for values in [("rater1", 0), ("rater2", 1), ("rater1", 5), ("' OR 1=1 --", 0)]:
        expected = contents(build(*values).first())
        with django_assert_num_queries(1):
            assert contents(prepared.first(*values)) == expected
    assert prepared.first("rater2", 0).participant.last_seen.tzinfo
    assert prepared.first("rater2", 10**30) is None


def test_a_writers_turn_ends_however_its_transaction_does(transactional_db, project):
    def write(name):
        with transaction.atomic():
            project.systems.create(name=name)
        connection.close()

    def fail_at_commit():
        project.systems.model.objects.create(project_id=10**6, name="orphan")

    with ThreadPoolExecutor(1) as other:
        for end in (lambda: None, lambda: 1 / 0, fail_at_commit, connection.close):
            with suppress(ZeroDivisionError, IntegrityError), transaction.atomic():
                end()
            other.submit(write, str(end)[-100:]).result()
    assert project.systems.count() == 4
