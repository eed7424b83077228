"""What translating and judging share: the right to an endpoint, the cache, and the allowance."""

from dataclasses import asdict, dataclass
from typing import Any

from evalsite.common.errors import InputError
from mtcore.jobs.attempt import Attempt
from mtcore.llm.chat import Chat, Estimate
from mtcore.llm.messages import Reply, Sampling
from mtcore.models import CachedReply, Endpoint, TestSet
from mtcore.systems.endpoints.registering import server_of


@dataclass(frozen=True)
class Asking:
    """Which model is asked, and how. A job stores it as JSON."""

    endpoint: int
    sampling: Sampling
    asks_again: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Asking":
        return cls(stored["endpoint"], Sampling(**stored["sampling"]), stored["asks_again"])


class _TestSetCache:
    """It is deleted with its test set, and no other project can learn anything from it."""

    def __init__(self, testset: TestSet) -> None:
        self._testset = testset
        self._keys = set(testset.replies.values_list("request", flat=True))

    def get(self, key: str) -> Reply | None:
        if key not in self._keys:
            return None
        found = self._testset.replies.filter(request=key).values_list("reply", flat=True).first()
        return Reply(**found) if found else None

    def put(self, key: str, reply: Reply) -> None:
        """Even for a job that was cancelled, as the answer has been paid for."""
        row = CachedReply(testset=self._testset, request=key, reply=asdict(reply))
        CachedReply.objects.bulk_create(
            [row],
            update_conflicts=True,
            update_fields=["reply"],
            unique_fields=["testset", "request"],
        )
        self._keys.add(key)


def permitted_endpoint(testset: TestSet, asking: Asking) -> Endpoint:
    endpoint = Endpoint.objects.filter(pk=asking.endpoint, projects=testset.project_id).first()
    if not endpoint:
        raise InputError(
            "This project may not use that endpoint. Ask an administrator.", "endpoint"
        )
    if endpoint.allowed_models and asking.sampling.model not in endpoint.allowed_models:
        raise InputError(f"{endpoint} offers only {', '.join(endpoint.allowed_models)}.", "model")
    return endpoint


def open_chat(testset: TestSet, asking: Asking) -> Chat:
    server = server_of(permitted_endpoint(testset, asking))
    return Chat(server, asking.sampling, _TestSetCache(testset), asking.asks_again)


def check_allowance(estimate: Estimate, allowed: int) -> None:
    if estimate.requests > allowed:
        counts = f"{estimate.requests:,} requests, which is more than {allowed:,}"
        raise InputError(f"This takes {counts}. Nothing was sent.", "max_requests")


def watch(attempt: Attempt, testset: TestSet, asking: Asking, share: float) -> None:
    """Called before each request, so that none is sent once the job or the permission has ended."""
    attempt.proceed(progress=share)
    permitted_endpoint(testset, asking)


def begin(attempt: Attempt, testset: int, asking: Asking, doing: str) -> tuple[TestSet, Chat]:
    if not (found := attempt.job.project.testsets.filter(pk=testset).first()):
        raise InputError("The test set was deleted.")
    chat = open_chat(found, asking)
    # A retry goes on with what the first attempt got, and pays for none of it again.
    chat.asks_again &= attempt.job.attempt == 1
    chat.announce = lambda count: attempt.report(0, f"{doing} {found}, in {count:,} requests")
    return found, chat
