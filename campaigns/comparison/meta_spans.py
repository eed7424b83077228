"""The judge's error spans against the raters'. The judge is never one of the raters."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from campaigns.comparison.comparison import Comparison
from campaigns.models import Campaign
from campaigns.ratings.judged import judge_results, model_of
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from campaigns.ratings.table import AFTER, BY_MODEL
from campaigns.results.stats.span_accuracy import (
    Counts,
    SpanAccuracy,
    accuracy,
    compare,
    f1_interval,
)
from campaigns.results.wording import abridged, count
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table
from mtcore.metrics.base import Finding
from mtcore.scoring.measurements import load_findings

_FEWEST_TRANSLATIONS = 30
_FEWEST_DOCUMENTS = 10
_ALIKE = 0.9  # Of the raters' F1 against each other.


@dataclass
class JudgeSpans:
    """The names of the fields are the keys of the API's JSON."""

    model: str
    translations: int  # That both the judge and a rater have examined.
    missing: int  # Rated ones for which the judge's answer could not be read.
    judge: SpanAccuracy  # Against each rater.
    f1_interval: tuple[float, float] | None
    # On the translations that two raters have marked. Either of them may be the truth, so their
    # precision and recall are both their F1.
    judge_where_rated_twice: SpanAccuracy | None
    raters: SpanAccuracy | None
    systems: dict[str, SpanAccuracy]
    prefilled_by_judge: bool
    conclusion: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Text:
    """A translation of a segment, which several systems may share."""

    segment: int
    document: str
    length: int
    findings: list[Finding] | None
    systems: set[str] = field(default_factory=set)
    by_rater: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    prefilled_by: set[str] = field(default_factory=set)

    def against_raters(self) -> list[Counts]:
        return [compare(self.length, self.findings or [], own) for own in self.by_rater.values()]

    def between_raters(self) -> Iterator[Counts]:
        for first, second in combinations(self.by_rater.values(), 2):
            yield compare(self.length, first, second)
            yield compare(self.length, second, first)


def judge_spans(comparison: Comparison) -> JudgeSpans | None:
    """`None` unless the judge and the chosen campaign's raters marked the same translations."""
    campaign = comparison.campaign
    if not campaign or not campaign.protocol.marks_errors:
        return None
    models, texts = _marked_texts(comparison, campaign)
    if not texts:
        return None
    known = [text for text in texts if text.findings is not None]
    counts = [(text, each) for text in known for each in text.against_raters()]
    by_system = defaultdict(list)
    for text, each in counts:
        for system in text.systems:
            by_system[system].append(each)
    has_documents = len({text.document for text in known}) >= _FEWEST_DOCUMENTS
    units = [(has_documents and text.document) or text.segment for text, _ in counts]
    twice = [each for text, each in counts if len(text.by_rater) > 1]
    between = [each for text in known for each in text.between_raters()]
    origins = {o.split(AFTER)[-1] for text in texts for o in text.prefilled_by}
    found = JudgeSpans(
        abridged(models),
        len(known),
        len(texts) - len(known),
        accuracy([each for _, each in counts]),
        f1_interval([each for _, each in counts], units),
        accuracy(twice) if twice else None,
        accuracy(between) if between else None,
        {name: accuracy(by_system[name]) for name in comparison.names if name in by_system},
        any(f"{BY_MODEL}{model}" in origins for model in models),
    )
    if found.raters:
        found.raters.n //= 2
    found.warnings = list(_warnings(found, is_prefilled=bool(origins - {""})))
    found.conclusion = " ".join(_conclusion(found))
    return found


def _marked_texts(comparison: Comparison, campaign: Campaign) -> tuple[list[str], list[_Text]]:
    """The judge's models, and the chosen translations that it was given and a rater has marked."""
    outputs = {output.pk: output for output in comparison.outputs}
    results = list(judge_results(comparison.outputs))
    judged = {str(outputs[r.output_id]): (outputs[r.output_id], load_findings(r)) for r in results}
    excluded = excluded_raters(campaign)
    texts: dict[tuple[int, str], _Text] = {}
    for rating in ratings_of(campaign) if judged else ():
        is_real = rating.kind in ("system", "repeat") and rating.rater not in excluded
        if not (is_real and rating.spans and rating.system in judged):
            continue
        number, (output, findings) = int(rating.segment), judged[rating.system]
        # An imported rating's offsets may be those of another copy of the text.
        if comparison.mask[number - 1] and rating.target == output.texts[number - 1]:
            own = findings[number - 1] if findings else None
            new = _Text(number, rating.document, len(rating.target), own)
            text = texts.setdefault((number, rating.target), new)
            text.systems.add(rating.system)
            text.by_rater[rating.rater] = json.loads(rating.spans)
            text.prefilled_by.add(rating.prefilled_by)
    return sorted(set(map(model_of, results))), list(texts.values())


def _warnings(found: JudgeSpans, *, is_prefilled: bool) -> Iterator[str]:
    if found.prefilled_by_judge:
        yield (
            "The raters started from this same judge’s spans, so every figure on this page "
            "flatters it. To measure it, rate a sample without pre-filled spans."
        )
    elif is_prefilled:
        yield "The raters started from pre-filled spans, so their errors are not their own alone."
    if found.missing:
        yield (
            f"The judge’s answer is missing for {found.missing:,} of the "
            f"{count(found.missing + found.translations, 'rated translation')}. Those are left "
            "out, and not taken for flawless."
        )


def _conclusion(found: JudgeSpans) -> Iterator[str]:
    judge, name = found.judge, f"The LLM judge ({found.model}, a model)"
    if not found.translations:
        yield f"{name} gave no readable answer for any rated translation."
    elif judge.f1 is None:
        yield f"{name} marked no words, and nor did the raters."
    elif judge.precision is None:
        yield f"{name} marked none of the raters’ errors, nor anything else. Do not rely on it."
    elif judge.recall is None:
        yield f"{name} marked errors where the raters found none. Do not rely on it."
    else:
        yield (
            f"{name} marked {judge.recall:.0%} of the characters that a rater marked, and the "
            f"rater had marked {judge.precision:.0%} of the judge’s (F1 {judge.f1:.2f})."
        )
        yield _trust(found, judge.f1)


def _trust(found: JudgeSpans, f1: float) -> str:
    if found.prefilled_by_judge:
        return "That shows how much of it the raters let stand, and not how far it can be trusted."
    if found.translations < _FEWEST_TRANSLATIONS:
        few = count(found.translations, "translation")
        return f"With {few}, that is too little to say how far it can be trusted."
    if f1 <= (found.judge.f1_of_marking_all or 0):
        return "Marking every word would do as well, so do not rely on its spans."
    raters, beside = found.raters, found.judge_where_rated_twice
    if not (raters and raters.f1 and beside) or raters.n < _FEWEST_TRANSLATIONS:
        return (
            "Raters differ from each other too, so have at least "
            f"{_FEWEST_TRANSLATIONS} translations rated twice to learn how good that is."
        )
    both = f"Where two raters marked a translation, they reach {raters.f1:.2f} with each other"
    both += f" and the judge {beside.f1 or 0:.2f} with them"
    if (beside.f1 or 0) >= _ALIKE * raters.f1:
        return f"{both}, so on these texts its spans are about as reliable as a second rater’s."
    return f"{both}, so it is less reliable than a second rater, and people should check its spans."


def spans_section(found: JudgeSpans) -> Section:
    figures = [
        Column("Comparisons", "count"),
        *(Column(name, "percent", 0) for name in ("Precision", "Recall")),
        Column("F1", "number"),
        Column("Major errors found", "percent", 0),
    ]

    def row(name: str, own: SpanAccuracy) -> list[object]:
        return [name, own.n, own.precision, own.recall, own.f1, own.major_found]

    compared = {
        "The judge (a model) against a rater": found.judge,
        "The same, where two raters marked": found.judge_where_rated_twice,
        "One rater against another": found.raters,
    }
    note = (
        "Counted in characters of the translation, so errors without a place there are left out. "
        "A rater’s major error is found if any span touches it."
    )
    if found.f1_interval:
        low, high = found.f1_interval
        note += f" The 95% interval of the judge’s F1 is {low:.2f} to {high:.2f}."
    if found.judge.f1_of_marking_all:
        note += f" Marking every word would give {found.judge.f1_of_marking_all:.2f}."
    rows = [row(name, own) for name, own in compared.items() if own]
    overall = Table("judge-spans", "Error spans", [Column("Compared"), *figures], rows, note)
    rows = [row(name, own) for name, own in found.systems.items()]
    columns = [Column("System"), *figures]
    systems = Table("judge-spans-systems", "The judge by system", columns, rows, folded=True)
    title = "The judge’s spans and the raters’"
    return Section("judge-spans", title, found.conclusion, [overall, systems])
