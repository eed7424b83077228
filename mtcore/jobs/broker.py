from celery import Celery
from django.conf import settings
from kombu import Connection

app = Celery("evalsite", broker=settings.BROKER_URL, include=["mtcore.jobs.worker"])
app.conf.update(
    # The Job row is the truth and a message only wakes a worker, so one may be lost or doubled.
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


def brief_connection() -> Connection:
    """A connection that gives up at once, for callers that must not wait for a dead broker."""
    redis = settings.BROKER_URL.startswith("redis")
    options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2} if redis else {}
    return app.connection_for_write(connect_timeout=2, transport_options=options)
