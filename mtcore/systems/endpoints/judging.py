"""Having a test set's translations judged by a model behind an endpoint."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from django.db.models import QuerySet

from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.llm.chat import Estimate
from mtcore.llm.messages import Sampling
from mtcore.metrics import metrics
from mtcore.metrics.base import Setup
from mtcore.metrics.learned import judge
from mtcore.metrics.measuring import Translations, measure
from mtcore.models import Job, MetricResult, Output, TestSet
from mtcore.scoring.measurements import as_result, save_result
from mtcore.scoring.scores import check_computable
from mtcore.systems.endpoints.asking import Asking, begin, check_allowance, open_chat, watch
from mtcore.testsets.saving import rows_of

_KEY = judge.METRIC.key


@dataclass(frozen=True)
class Judging:
    testset: TestSet
    asking: Asking
    outputs: Sequence[int] = ()  # By default all, the references too.

    def estimate(self) -> Estimate:
        """It sends nothing."""
        check_computable(metrics()[_KEY], self.testset)
        return pool.run(_estimate, self, size=rows_of(self.testset))

    def warnings(self) -> list[str]:
        others = _judged_otherwise(self.testset, self.asking.sampling)
        if not (names := list(others.values_list("output__system__name", flat=True))):
            return []
        return [
            f"Another model or other settings judged {', '.join(names)}. The two cannot be "
            "compared, so those scores will be removed. Going back to them costs no request."
        ]

    def start(self, max_requests: int) -> Job:
        """The job names each output, so that one uploaded meanwhile is not sent."""
        outputs = self.chosen()
        check_allowance(Judging(self.testset, self.asking, outputs).estimate(), max_requests)
        testset = self.testset
        parameters = {"testset": testset.pk, "asking": asdict(self.asking), "outputs": outputs}
        title = f"Judge {testset} with {self.asking.sampling.model}"
        url = testset.get_absolute_url()
        return queue.submit(testset.project, title, "llm-judge", parameters, result_url=url)

    def chosen(self) -> list[int]:
        present = list(self.testset.outputs.values_list("pk", flat=True))
        if unknown := set(self.outputs) - set(present):
            raise InputError(f"Output {min(unknown)} does not belong to {self.testset}.", "outputs")
        if not present:
            raise InputError(f"{self.testset} has no translation to judge.", "outputs")
        return sorted(set(self.outputs)) or present


def judge_testset(
    attempt: Attempt, testset: int, asking: dict[str, Any], outputs: list[int]
) -> None:
    how = Asking.from_json(asking)
    found, chat = begin(attempt, testset, how, "Judging")
    check_computable(metrics()[_KEY], found)
    chosen = _outputs(found, outputs)
    setup = Setup(progress=partial(watch, attempt, found, how), chat=chat)
    measured = measure(metrics()[_KEY], _translations(found, chosen, setup))
    attempt.proceed(result={"usage": asdict(chat.usage)})
    print(chat.usage.in_words())
    for name, each in measured.items():
        for warning in each.warnings:
            print(f"{name} {warning}.")
    if not any(each.covered.any() for each in measured.values()):
        raise InputError(
            f"No answer of {how.sampling.model} could be read, so no score was changed. The log "
            "says why. Try a larger model, or a higher token limit."
        )
    for output in chosen:
        result = as_result(output, measured[str(output)], {})
        with attempt.saving():
            _judged_otherwise(found, how.sampling).delete()
            if Output.objects.filter(pk=output.pk).exists():  # It may have been deleted meanwhile.
                save_result(result)


def _estimate(work: Judging) -> Estimate:
    testset = work.testset
    setup = Setup(chat=open_chat(testset, work.asking))
    texts = _translations(testset, _outputs(testset, work.chosen()), setup)
    return judge.estimate(texts.aligned(range(testset.size)))


def _outputs(testset: TestSet, ids: Sequence[int]) -> list[Output]:
    if not (outputs := list(testset.outputs.filter(pk__in=ids).select_related("system"))):
        raise InputError("The translations were deleted.")
    return outputs


def _translations(testset: TestSet, outputs: Sequence[Output], setup: Setup) -> Translations:
    source = list(testset.segments.values_list("source", flat=True))
    texts = {str(output): output.texts for output in outputs}
    return Translations(texts, {}, testset.target_lang, source, testset.source_lang, setup=setup)


def _judged_otherwise(testset: TestSet, sampling: Sampling) -> QuerySet[MetricResult]:
    judged = MetricResult.objects.filter(output__testset=testset, metric=_KEY, aggregation="")
    alike = f"{judge.settings_signature(sampling)}|"
    signed = judged.values_list("pk", "signature")
    return judged.filter(pk__in=[pk for pk, text in signed if not text.startswith(alike)])
