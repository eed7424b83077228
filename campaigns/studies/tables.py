"""The tables of a `score` step."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from campaigns.comparison.base import Material
from campaigns.comparison.conclusion import listed
from campaigns.comparison.figures import BINS
from campaigns.comparison.people import People, people_of
from campaigns.comparison.sections import by_origin_and_reference
from campaigns.models import StudyStep
from campaigns.studies.differences import AWAITING, MetricColumn, compared, p_values
from evalsite.common.languages import base_language, language_name
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table
from mtcore.metrics.measuring import Measurement
from mtcore.models import Output
from mtcore.scoring.measurements import load_measurement

_LANGUAGE_MODELS = {"natural_lm": "Natural text", "translated_lm": "Translated text"}
_LEAST_SEGMENTS = 20  # BLEU on fewer is noise, so such a length is joined to the one before it.


class Scored:
    """A finished `score` step's systems, under their titles in the recipe."""

    def __init__(self, step: StudyStep, steps: Mapping[str, StudyStep]) -> None:
        self.step, self.steps, self.values = step, steps, step.values
        self.material = Material(steps[self.values["testset"]].made)
        self.outputs: dict[str, Output] = {
            steps[name].title: steps[name].made for name in self.values["systems"]
        }
        self.titles = list(self.outputs)
        self.baseline = steps[self.values.get("baseline", self.values["systems"][0])].title
        self.reference, *self.other_references = self.material.references
        self.everything = np.ones(self.material.testset.size, bool)

    def measured(
        self, key: str, reference: Output | None = None, outputs: Mapping[str, Output] | None = None
    ) -> dict[str, Measurement]:
        outputs = outputs or self.outputs
        results = self.material.results.filter(metric=key, output__in=outputs.values())
        by_output, against = {r.output_id: r for r in results}, (reference or self.reference).pk
        return {
            title: load_measurement(by_output[out.pk], self.material.metrics[key], out, against)
            for title, out in outputs.items()
            if out.pk in by_output
        }

    def table(
        self, key: str, title: str, measures: list[MetricColumn], note: str = ""
    ) -> list[Part]:
        return compared(
            f"{self.step.name}-{key}", title, self.titles, self.baseline, measures, note
        )

    @cached_property
    def original(self) -> tuple[np.ndarray, str]:
        """Where the reference is a translation of the source, and a note that says so."""
        language, halves = self.material.testset.source_lang, self.material.subsets["origlang"]
        own = [s.mask for tag, s in halves.items() if base_language(tag) == base_language(language)]
        if not own or len(own) == len(halves):
            return self.everything, ""
        return np.any(
            own, axis=0
        ), f" Only segments originally written in {language_name(language)}."

    @cached_property
    def people(self) -> People | None:
        campaign = self.steps[self.values["adequacy"]].made if "adequacy" in self.values else None
        people = campaign and people_of(campaign)
        return (
            people if people and all(str(o) in people.bins for o in self.outputs.values()) else None
        )

    @cached_property
    def bins(self) -> np.ndarray | None:
        """(systems, segments): a bin's name where every system is rated, and otherwise ""."""
        if not self.people:
            return None
        bins = np.array([self.people.bins[str(output)] for output in self.outputs.values()])
        bins = np.where((bins != "").all(axis=0), bins, "")
        return bins if (bins != "").any() else None

    def by_adequacy(self, key: str) -> list[MetricColumn]:
        measured, mask, bins = self.measured(key), self.original[0], self.bins
        return [MetricColumn("Overall", measured, mask)] + [
            MetricColumn(
                bin.title(), measured, None if bins is None else (bins == bin).all(0) & mask
            )
            for bin in BINS
            if "adequacy" in self.values
        ]

    @property
    def bins_note(self) -> str:
        same = " A bin holds the segments on which every system was rated that adequate."
        return self.original[1] + (same if "adequacy" in self.values else "")

    def perplexities(self) -> dict[str, str]:
        """The measure of each language model, by what it was trained on."""
        given = {
            text: self.values[key] for key, text in _LANGUAGE_MODELS.items() if key in self.values
        }
        return {text: f"Perplexity ({self.steps[name].made})" for text, name in given.items()}

    def by_origin(self, whole: str = "Overall") -> list[MetricColumn]:
        bleu, halves = self.measured("bleu"), self.material.subsets["origlang"]
        parts = [MetricColumn(half.label, bleu, half.mask) for half in halves.values()]
        overall = MetricColumn(whole, bleu, self.everything)
        return [overall, *parts] if len(parts) > 1 else [overall]


def score_section(step: StudyStep, steps: Mapping[str, StudyStep]) -> Section:
    scored = Scored(step, steps)
    parts = [
        part for name in dict.fromkeys(step.values["tables"]) for part in _TABLES[name](scored)
    ]
    return Section(step.name, step.title, _conclusion(scored), parts)


def _conclusion(scored: Scored) -> str:
    bleu = scored.measured("bleu")
    scores = {name: score for name in bleu if (score := bleu[name].score()) is not None}
    if not scores:
        return ""
    best = max(scores, key=scores.__getitem__)
    if len(scores) == 1:
        return f"{best} has a BLEU of {scores[best]:.2f} on {scored.material.testset}."
    p = p_values(MetricColumn("", bleu, scored.everything), best)
    close = [name for name in scores if name != best and (p.get(name) or 1) >= 0.05]
    opening = f"On {scored.material.testset}, {best} has the best BLEU, {scores[best]:.2f}"
    if close:
        return f"{opening}, but cannot be told apart from {listed(close)}."
    behind = [name for name in scores if name != best]
    return f"{opening}, and is significantly ahead of {listed(behind)}."


def _bleu(scored: Scored) -> list[Part]:
    measures, everything = scored.by_origin(), scored.everything
    by = by_origin_and_reference(len(measures) > 1, bool(scored.other_references))
    if not by:
        measures = scored.by_origin("BLEU")
    for reference in scored.other_references:
        measures.append(
            MetricColumn(f"Against {reference}", scored.measured("bleu", reference), everything)
        )
    for key in scored.values.get("metrics", []):
        if key != "bleu" and (metric := scored.material.metrics.get(key)):
            measures.append(MetricColumn(metric.name, scored.measured(key), everything))
    if people := scored.people:
        rated = {title: people.measured(str(output)) for title, output in scored.outputs.items()}
        measures.append(MetricColumn(people.name, rated, everything))
    elif "adequacy" in scored.values:
        measures.append(MetricColumn("Human adequacy", {}, None))
    signatures = {found.signature for found in measures[0].measured.values()}
    note = f"Against “{scored.reference}”: {' '.join(sorted(signatures))}."
    return scored.table("bleu", f"BLEU by {by}" if by else "BLEU", measures, note)


def _length(scored: Scored) -> list[Part]:
    bleu, lengths = scored.measured("bleu"), scored.material.subsets["length"].values()
    measures: list[MetricColumn] = []
    for length in lengths:
        label, mask = length.label, length.mask
        if measures and mask.sum() < _LEAST_SEGMENTS:
            shorter = measures.pop()
            start = re.split(r"\D", shorter.label)[0]
            label, mask = f"{start}+ {label.split()[-1]}", mask | shorter.mask
        measures.append(MetricColumn(label, bleu, mask))
    return scored.table("length", "BLEU by length of the source", measures)


def _adequacy(scored: Scored) -> list[Part]:
    names = [*scored.titles, "Both" if len(scored.titles) == 2 else "All"]
    rows: list[list[object]] = [[name, *[AWAITING] * len(BINS)] for name in names]
    note = f"“{names[-1]}” is where the systems fall in the same bin."
    if (bins := scored.bins) is not None and scored.people:
        rated = int((bins[0] != "").sum())
        counts = np.array([[*(bins == bin).sum(1), (bins == bin).all(0).sum()] for bin in BINS])
        rows = [[name, *own] for name, own in zip(names, (counts.T / rated).tolist(), strict=True)]
        medium, high = scored.people.edges
        note += f" {scored.people.name} on {rated:,} segments: medium begins at {medium:.3g} and "
        note += f"high at {high:.3g}."
    columns = [Column("System"), *(Column(bin.title(), "percent") for bin in BINS)]
    key, title = f"{scored.step.name}-adequacy", "Segments in each adequacy bin"
    return [Table(key, title, columns, rows, note, rules=[len(scored.titles)])]


def _pos_ter(scored: Scored) -> list[Part]:
    (mask, only), key = scored.original, f"{scored.step.name}-monotonicity"
    references = {f"Reference: {output}": output for output in scored.material.references}
    everyone = references | scored.outputs
    source = MetricColumn("POS-TER", scored.measured("pos-ter-source", outputs=everyone), mask)
    note = f"Over universal tags. Lower is more monotonic.{only}"
    likeness = "Over the language's own tags. Lower is more like the reference."
    by_adequacy = scored.by_adequacy("pos-ter-reference")
    return [
        *compared(key, "POS-TER to the source", list(everyone), scored.baseline, [source], note),
        *scored.table(
            "likeness", "POS-TER to the reference", by_adequacy, likeness + scored.bins_note
        ),
    ]


def _perplexity(scored: Scored) -> list[Part]:
    parts = []
    for text, key in scored.perplexities().items():
        title = f"Perplexity under the language model of {text.lower()}"
        way = "Lower" if text == _LANGUAGE_MODELS["natural_lm"] else "Higher"
        note = f"Per token. {way} reads as more natural.{scored.bins_note}"
        name = f"perplexity-{text.split()[0].lower()}"
        parts += scored.table(name, title, scored.by_adequacy(key), note)
    return parts


def _ablation(scored: Scored) -> list[Part]:
    (mask, only), keys = scored.original, scored.perplexities()
    measures = [
        MetricColumn(f"{text} LM", scored.measured(key), mask) for text, key in keys.items()
    ]
    note = "Lower perplexity under the model of natural text, and higher under that of translated "
    note += "text, read as more natural."
    if only:
        note += " It is of the source-original segments."
    return scored.table(
        "ablation", "Perplexity and BLEU", measures + scored.by_origin("BLEU"), note
    )


_TABLES: dict[str, Callable[[Scored], list[Part]]] = {
    "bleu": _bleu,
    "length": _length,
    "adequacy": _adequacy,
    "pos-ter": _pos_ter,
    "perplexity": _perplexity,
    "ablation": _ablation,
}
