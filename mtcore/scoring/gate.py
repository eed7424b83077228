"""Whether new outputs are worse than a baseline's, for a build to pass or fail on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mtcore.display.tables import Column, Table, escape_markdown
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement, Translations
from mtcore.metrics.pairs import ComparedPair, decide, weigh_pairs
from mtcore.scoring.file_checks import FailedSegment, failed_segments
from mtcore.scoring.file_scores import Measured, ReadFiles

FAILED = 3
"""The exit status. 1 is bad input and 2 a wrong option."""

_MOST_REGRESSIONS = 5
_MOST_BROKEN = 20  # With their texts. Of the rest, only the numbers are given.
_MOST_NUMBERS = 500
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Regression:
    """The names of the fields are the keys of the JSON, here and in `Gate`."""

    system: str
    segment: int  # From 1.
    metric: str
    loss: float
    source: str | None
    reference: str | None
    baseline_text: str
    text: str


@dataclass(frozen=True)
class Gate:
    baseline: str
    passed: bool
    failures: list[ComparedPair]  # In each, `a` is the new system and `b` the baseline.
    pairs: list[ComparedPair]
    regressions: list[Regression]
    broken: list[FailedSegment]  # Where a new system fails a check that the baseline passes.


def run_gate(measured: Measured, read: ReadFiles, baseline: str, test: str) -> Gate:
    """A loss need hold only on this test set, which is what the build is judged on."""
    pairs: list[ComparedPair] = []
    new = [name for name in read.texts.outputs if name != baseline]
    for own in measured.values():
        wanted = [(name, baseline) for name in new]
        pairs += decide(weigh_pairs(own, wanted, test, read.kept, read.documents))
    # Style has no better and worse, and a check needs no test: one broken string is too many.
    of_quality = {
        key: own
        for key, own in measured.items()
        if not (own[baseline].metric.is_style or own[baseline].metric.is_check)
    }
    failures = [
        p for p in pairs if p.metric in of_quality and p.on_this_test_set and p.ahead == baseline
    ]
    regressions: list[Regression] = []
    for name in new if of_quality else ():
        keys = [pair.metric for pair in failures if pair.a == name] or list(of_quality)
        key = "chrf" if "chrf" in keys else keys[0]  # It is the steadiest on single segments.
        regressions += _worst(measured[key], read.texts, name, baseline)
    broken = list(failed_segments(measured, read.texts, baseline))
    return Gate(baseline, not (failures or broken), failures, pairs, regressions, broken)


def _worst(
    measured: dict[str, Measurement], texts: Translations, name: str, baseline: str
) -> Iterator[Regression]:
    metric = measured[name].metric
    gaps = measured[baseline].segment_scores() - measured[name].segment_scores()
    losses = np.nan_to_num(gaps if metric.higher_is_better else -gaps)
    for index in np.argsort(-losses, kind="stable")[:_MOST_REGRESSIONS].tolist():
        if losses[index] > 0:
            references = (column[index] for column in texts.references.values())
            yield Regression(
                name,
                index + 1,
                metric.key,
                float(losses[index]),
                texts.source[index] if texts.source else None,
                next(filter(None, references), None),
                texts.outputs[baseline][index] or "",
                texts.outputs[name][index] or "",
            )


def summary(gate: Gate, measured: Measured, segments: int) -> Iterator[str]:
    """Paragraphs of Markdown, for a comment on a pull request or a job's summary."""
    metrics = {key: own[gate.baseline].metric for key, own in measured.items()}
    yield f"## {escape_markdown(_headline(gate, metrics))}"
    columns = [Column("System"), Column("Metric")]
    columns += [Column(label, "number") for label in (gate.baseline, "New", "Change")]
    columns += [
        Column("95% interval", "number", is_range=True),
        Column("p", "p"),
        Column("Verdict"),
    ]
    broken = Counter((each.system, each.check) for each in gate.broken)
    rows = []
    for pair in gate.pairs:
        metric = metrics[pair.metric]
        show = Column("", "number", metric.digits).show
        scores = [measured[pair.metric][name].score() for name in (pair.b, pair.a)]
        ends = None if pair.test_set_low is None else (pair.test_set_low, pair.test_set_high)
        figures = [*map(show, [*scores, pair.difference]), ends, pair.test_set_p]
        verdict = _verdict(pair, metric)
        if metric.is_check:
            verdict = f"newly fails {_segments(broken[pair.a, pair.metric])}"
        rows.append([pair.a, metric.name, *figures, verdict])
    yield Table("gate", f"{segments:,} segments", columns, rows).markdown().rstrip()
    if gate.broken:
        yield f"### Segments that fail a check which {escape_markdown(gate.baseline)} passes"
        yield "\n".join(_broken(gate.broken, metrics))
    if gate.regressions:
        yield "### The worst regressions"
        yield "\n".join(_regression(each, gate.baseline, metrics) for each in gate.regressions)


def _headline(gate: Gate, metrics: dict[str, Metric]) -> str:
    failed: dict[str, list[str]] = {}
    for pair in gate.failures:
        failed.setdefault(pair.a, []).append(metrics[pair.metric].name)
    if gate.passed:
        names = list(dict.fromkeys(pair.a for pair in gate.pairs))
        verb = "is" if len(names) == 1 else "are"
        return f"Passed: {', '.join(names)} {verb} not significantly worse than {gate.baseline}"
    losses = [f"{n} is worse than {gate.baseline} in {', '.join(own)}" for n, own in failed.items()]
    for (name, key), count in Counter((each.system, each.check) for each in gate.broken).items():
        losses.append(f"{name} fails {key} in {_segments(count)} that {gate.baseline} passes")
    return f"Failed: {'; '.join(losses)}"


def _segments(count: int) -> str:
    return f"{count:,} segment{'' if count == 1 else 's'}" if count else "no segment"


def _broken(broken: Sequence[FailedSegment], metrics: dict[str, Metric]) -> Iterator[str]:
    for each in broken[:_MOST_BROKEN]:
        notes = " ".join(finding["note"] for finding in each.findings)
        yield f"- Segment {each.segment:,}, {metrics[each.check].name}: {_quoted(notes)}"
        yield f"  - Source: {_quoted(each.source)}"
        yield f"  - {escape_markdown(each.system)}: {_quoted(each.text)}"
    if rest := sorted({each.segment for each in broken[_MOST_BROKEN:]}):
        more = f" and {len(rest) - _MOST_NUMBERS:,} more" if len(rest) > _MOST_NUMBERS else ""
        yield f"- Also segments {', '.join(map(str, rest[:_MOST_NUMBERS]))}{more}"


def _verdict(pair: ComparedPair, metric: Metric) -> str:
    if pair.p is None:
        return "not tested"
    if not pair.on_this_test_set:
        return "no significant change"
    if metric.is_style:
        return "differs"
    return "better" if pair.ahead == pair.a else "worse"


def _regression(found: Regression, baseline: str, metrics: dict[str, Metric]) -> str:
    metric = metrics[found.metric]
    texts: Sequence[tuple[str, str | None]] = (
        ("Source", found.source),
        ("Reference", found.reference),
        (baseline, found.baseline_text),
        (found.system, found.text),
    )
    lines = [f"- Segment {found.segment:,}, worse by {found.loss:.{metric.digits}f} {metric.name}"]
    lines += [
        f"  - {escape_markdown(name)}: {_quoted(text)}" for name, text in texts if text is not None
    ]
    return "\n".join(lines)


def _quoted(text: str) -> str:
    """As code, since a forge would make a link of an address, and notify whoever follows an @."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(line) > _LONGEST_TEXT:
        line = f"{line[:_LONGEST_TEXT]}…"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line else "(empty)"
