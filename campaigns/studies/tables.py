"""The tables of a `score` step."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations

import numpy as np

from campaigns.comparison.conclusion import conclusion
from campaigns.comparison.contents import Contents
from campaigns.comparison.failures import leaders_of, with_failures
from campaigns.comparison.human_scores import HumanScores, human_scores_of
from campaigns.comparison.sections import by_origin_and_reference
from campaigns.models import StudyStep
from campaigns.results.stats.bins import BINS, shared_bins
from campaigns.studies.actions import metrics_for
from campaigns.studies.differences import AWAITING, MetricColumn, compared, weighed
from evalsite.common.languages import language_name, same_language
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table
from mtcore.metrics.base import signed_model
from mtcore.metrics.checks.failures import tallies
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import decide
from mtcore.metrics.ranking import adjusted_scores
from mtcore.models import Output
from mtcore.scoring.checking import examined

_LANGUAGE_MODELS = {"natural_lm": "Natural text", "translated_lm": "Translated text"}
_LEAST_SEGMENTS = 20  # BLEU on fewer is noise, so such a length is joined to the one before it.


class ScoreStep:
    """A finished `score` step's systems, under their titles in the recipe."""

    def __init__(self, step: StudyStep, steps: Mapping[str, StudyStep]) -> None:
        self.step, self.steps = step, steps
        self.values = step.values
        self.contents = Contents(steps[self.values["testset"]].made)
        self.outputs: dict[str, Output] = {
            steps[name].title: steps[name].made for name in self.values["systems"]
        }
        self.baseline = steps[self.values.get("baseline", self.values["systems"][0])].title
        self.reference = step.product.reference if step.product else None
        self.other_references = [o for o in self.contents.references if o != self.reference]
        self.everything = np.ones(self.contents.testset.size, bool)

    def measured(self, key: str) -> dict[str, Measurement]:
        return self.contents.measured(key, self.outputs, self.reference)

    def table(
        self,
        key: str,
        title: str,
        measures: list[MetricColumn],
        note: str,
        rows: Iterable[str] = (),
    ) -> list[Part]:
        """Its rows are the step's systems, unless others are named."""
        key, names = f"{self.step.name}-{key}", list(rows or self.outputs)
        return compared(key, title, names, self.baseline, measures, note, self.contents.documents)

    @cached_property
    def original(self) -> tuple[np.ndarray, str]:
        """Where the reference is a translation of the source, and a note that says so."""
        language = self.contents.testset.source_lang
        halves = self.contents.subsets["origlang"]
        own = [half.mask for tag, half in halves.items() if same_language(tag, language)]
        if not own or len(own) == len(halves):
            return self.everything, ""
        note = f" Only segments originally written in {language_name(language)}."
        return np.any(own, axis=0), note

    @cached_property
    def human(self) -> HumanScores | None:
        campaign = self.steps[self.values["adequacy"]].made if "adequacy" in self.values else None
        human = human_scores_of(campaign) if campaign else None
        return human if human and all(str(o) in human.bins for o in self.outputs.values()) else None

    @cached_property
    def bins(self) -> np.ndarray | None:
        """As `shared_bins` gives them. `None` until some segment is rated for every system."""
        if not self.human:
            return None
        bins = shared_bins(np.array([self.human.bins[str(o)] for o in self.outputs.values()]))
        return bins if (bins != "").any() else None

    def by_adequacy(self, key: str) -> list[MetricColumn]:
        measured, mask = self.measured(key), self.original[0]
        columns = [MetricColumn("Overall", measured, mask)]
        if "adequacy" in self.values:
            for bin in BINS:
                in_bin = None if self.bins is None else (self.bins[-1] == bin) & mask
                columns.append(MetricColumn(bin.title(), measured, in_bin))
        return columns

    @property
    def bins_note(self) -> str:
        same = " A bin holds the segments on which every system was rated that adequate."
        return self.original[1] + (same if "adequacy" in self.values else "")

    def perplexities(self) -> dict[str, str]:
        """The measure of each language model, by what it was trained on."""
        return {
            text: f"Perplexity ({self.steps[self.values[key]].made})"
            for key, text in _LANGUAGE_MODELS.items()
            if key in self.values
        }

    def by_origin(self, whole: str = "Overall") -> list[MetricColumn]:
        bleu, halves = self.measured("bleu"), self.contents.subsets["origlang"]
        parts = [MetricColumn(half.label, bleu, half.mask) for half in halves.values()]
        overall = MetricColumn(whole, bleu, self.everything)
        return [overall, *parts] if len(parts) > 1 else [overall]


def score_section(step: StudyStep, steps: Mapping[str, StudyStep]) -> Section:
    scored = ScoreStep(step, steps)
    if gap := _gap(scored):
        return Section(step.name, step.title, gap)
    parts = [part for key in dict.fromkeys(step.values["tables"]) for part in _TABLES[key](scored)]
    return Section(step.name, step.title, _conclusion(scored), parts)


def _gap(scored: ScoreStep) -> str:
    """Why there are no tables. Another reference would give other figures under the same title."""
    testset = scored.contents.testset
    if not scored.reference:
        return (
            "The reference that these systems were scored against was deleted. Run the recipe "
            f"again to score them against the first reference that {testset} has then."
        )
    results = scored.contents.results.filter(output__in=scored.outputs.values())
    keys = metrics_for(scored.values)
    if results.filter(metric__in=keys).count() < len(keys) * len(set(scored.outputs.values())):
        return f"The references of {testset} have changed, and its scoring has not finished since."
    return ""


def _conclusion(scored: ScoreStep) -> str:
    bleu, mask = scored.measured("bleu"), scored.everything
    pairs = decide(weighed(bleu, list(combinations(bleu, 2)), mask, scored.contents.documents))
    ranking = adjusted_scores(bleu, mask)
    failures = tallies(examined(scored.contents.testset, scored.outputs))
    text = with_failures(conclusion(bleu, ranking, pairs, mask), failures, leaders_of(ranking))
    return f"On {scored.contents.testset}, {text}" if text else ""


def _bleu(scored: ScoreStep) -> list[Part]:
    measures = scored.by_origin()
    by = by_origin_and_reference(len(measures) > 1, bool(scored.other_references))
    if not by:
        measures = scored.by_origin("BLEU")
    for reference in scored.other_references:
        bleu = scored.contents.measured("bleu", scored.outputs, reference)
        measures.append(MetricColumn(f"Against {reference}", bleu, scored.everything))
    for key in scored.values.get("metrics", []):
        if key != "bleu" and (metric := scored.contents.metrics.get(key)):
            measures.append(MetricColumn(metric.name, scored.measured(key), scored.everything))
    if human := scored.human:
        rated = {title: human.measured(str(output)) for title, output in scored.outputs.items()}
        measures.append(MetricColumn(human.metric.name, rated, scored.everything))
    elif "adequacy" in scored.values:
        measures.append(MetricColumn("Human adequacy", {}, None))
    signatures = {found.signature_on() for found in measures[0].measured.values()}
    note = f"Against “{scored.reference}”: {' '.join(sorted(signatures))}."
    for measure in measures:
        signed = {(own.metric.name, own.signature) for own in measure.measured.values()}
        note += "".join(f" {name}: {own}." for name, own in sorted(signed) if signed_model(own))
        for name, own in measure.measured.items():
            note = " ".join([note, *own.remarks(name)])
    return scored.table("bleu", f"BLEU by {by}" if by else "BLEU", measures, note)


def _length(scored: ScoreStep) -> list[Part]:
    bleu = scored.measured("bleu")
    measures: list[MetricColumn] = []
    for length in scored.contents.subsets["length"].values():
        label, mask = length.label, length.mask
        if measures and mask.sum() < _LEAST_SEGMENTS:
            shorter = measures.pop()
            start = re.split(r"\D", shorter.label)[0]
            label, mask = f"{start}+ {label.split()[-1]}", mask | shorter.mask
        measures.append(MetricColumn(label, bleu, mask))
    return scored.table("length", "BLEU by length of the source", measures, note="")


def _adequacy(scored: ScoreStep) -> list[Part]:
    names = [*scored.outputs, "Both" if len(scored.outputs) == 2 else "All"]
    rows = [[name] + [AWAITING] * len(BINS) for name in names]
    note = f"“{names[-1]}” is where the systems fall in the same bin."
    if (bins := scored.bins) is not None and scored.human:
        rated = int((bins[0] != "").sum())
        counts = np.array([(bins == bin).sum(axis=1) for bin in BINS])
        rows = [[name, *own] for name, own in zip(names, (counts.T / rated).tolist(), strict=True)]
        medium, high = scored.human.edges
        note += f" {scored.human.metric.name} on {rated:,} segments: medium begins at "
        note += f"{medium:.3g} and high at {high:.3g}."
    columns = [Column("System"), *(Column(bin.title(), "percent") for bin in BINS)]
    key, title = f"{scored.step.name}-adequacy", "Segments in each adequacy bin"
    return [Table(key, title, columns, rows, note, rules=[len(scored.outputs)])]


def _pos_ter(scored: ScoreStep) -> list[Part]:
    mask, only = scored.original
    references = {f"Reference: {output}": output for output in scored.contents.references}
    everyone = references | scored.outputs
    measured = scored.contents.measured("pos-ter-source", everyone, scored.reference)
    measures = [MetricColumn("POS-TER", measured, mask)]
    note = f"Over universal tags. Lower is more monotonic.{only}"
    parts = scored.table("monotonicity", "POS-TER to the source", measures, note, everyone)
    measures = scored.by_adequacy("pos-ter-reference")
    note = f"Over the language's own tags. Lower is more like the reference.{scored.bins_note}"
    return parts + scored.table("likeness", "POS-TER to the reference", measures, note)


def _perplexity(scored: ScoreStep) -> list[Part]:
    parts = []
    for text, key in scored.perplexities().items():
        title = f"Perplexity under the language model of {text.lower()}"
        way = "Lower" if text == _LANGUAGE_MODELS["natural_lm"] else "Higher"
        note = f"Per token. {way} reads as more natural.{scored.bins_note}"
        name = f"perplexity-{text.split()[0].lower()}"
        parts += scored.table(name, title, scored.by_adequacy(key), note)
    return parts


def _ablation(scored: ScoreStep) -> list[Part]:
    mask, only = scored.original
    keys = scored.perplexities()
    measures = [MetricColumn(f"{text} LM", scored.measured(keys[text]), mask) for text in keys]
    measures += scored.by_origin("BLEU")
    note = "Lower perplexity under the model of natural text, and higher under that of translated "
    note += "text, read as more natural."
    if only:
        note += " It is of the source-original segments."
    return scored.table("ablation", "Perplexity and BLEU", measures, note)


_TABLES = {
    "bleu": _bleu,
    "length": _length,
    "adequacy": _adequacy,
    "pos-ter": _pos_ter,
    "perplexity": _perplexity,
    "ablation": _ablation,
}
