"""The parts that keep rating quick under load. benchmarks/load.py measures what they achieve."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import IntegrityError, connection, transaction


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
