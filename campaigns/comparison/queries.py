"""What to compare. The pages and the API read the same query."""

from collections.abc import Iterable
from typing import Any

from django import forms

from campaigns.comparison.base import Comparison, Material
from campaigns.comparison.browser import Browser
from campaigns.comparison.figures import BINS
from campaigns.comparison.people import HUMAN, People, rated_campaigns
from mtcore.metrics.base import Metric
from mtcore.metrics.significance import TESTS
from mtcore.models import Output, TestSet

_FILTERS = {"origlang": "Original language", "domain": "Domain", "length": "Length"}


class ComparisonForm(forms.Form):
    """Every field is optional. One that offers no real choice is not drawn."""

    metric_label = "Metric"

    def __init__(self, testset: TestSet, query: Any) -> None:
        super().__init__(query.copy(), label_suffix="")
        self.material = material = Material(testset)
        self.campaigns = {str(campaign.pk): campaign for campaign in rated_campaigns(testset)}
        self.metrics = {m.key: m for m in material.metrics.values() if self.offers(m)}
        self.fields["outputs"] = forms.MultipleChoiceField(
            label="Systems",
            choices=[(output.pk, str(output)) for output in self.offered_outputs()],
            widget=forms.CheckboxSelectMultiple,
            required=False,
        )
        self.choose("metric", self.metric_label, self.metric_choices())
        references = [(output.pk, str(output)) for output in material.references]
        self.choose("reference", "Reference", references, everything="All together")
        for name, label in _FILTERS.items():
            parts = [(key, subset.label) for key, subset in material.subsets[name].items()]
            self.choose(name, label, parts, everything="Any")
        self.choose("campaign", "Ratings", [(pk, str(c)) for pk, c in self.campaigns.items()])
        self.add_fields()
        if not query.getlist("outputs"):
            self.data.setlist("outputs", [o.pk for o in self.default_outputs()])  # type: ignore[attr-defined]

    def choose(
        self, name: str, label: str, choices: Iterable[tuple[Any, str]], everything: str = ""
    ) -> None:
        """Add a menu, whose first entry is its default."""
        options = list(choices)
        widget = forms.Select if len(options) > 1 else forms.HiddenInput
        if everything:
            options.insert(0, ("", everything))
        self.fields[name] = forms.ChoiceField(
            label=label, choices=options, required=False, widget=widget
        )

    def offers(self, metric: Metric) -> bool:
        return True

    def metric_choices(self) -> list[tuple[str, str]]:
        return [(key, metric.name) for key, metric in self.metrics.items()]

    def offered_outputs(self) -> list[Output]:
        return self.material.outputs

    def default_outputs(self) -> list[Output]:
        return self.offered_outputs()

    def add_fields(self) -> None:
        self.choose("test", "Paired test", [(key, key.capitalize()) for key in TESTS])

    def menus(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name != "outputs"]

    def comparison(self) -> Comparison:
        data, material = self.cleaned_data, self.material
        outputs = {str(output.pk): output for output in material.outputs}
        return Comparison(
            material,
            [outputs[pk] for pk in dict.fromkeys(data["outputs"])],
            self.metrics.get(data["metric"]) or next(iter(self.metrics.values()), None),
            outputs.get(data["reference"]),
            self.campaigns.get(data["campaign"]) or next(iter(self.campaigns.values()), None),
            [material.subsets[name][data[name]] for name in _FILTERS if data[name]],
            data.get("test") or next(iter(TESTS)),
        )


class QualityForm(ComparisonForm):
    def offers(self, metric: Metric) -> bool:
        return not metric.is_style

    def offered_outputs(self) -> list[Output]:
        # A reference has a score of quality only if one was imported for it.
        scored = self.material.results.filter(metric__in=self.metrics).values_list("output")
        ids = {pk for (pk,) in scored}
        return [o for o in self.material.outputs if not o.is_reference or o.pk in ids]


class StyleForm(ComparisonForm):
    def offers(self, metric: Metric) -> bool:
        return metric.is_style


class TrustForm(QualityForm):
    metric_label = "Metric to plot"

    def default_outputs(self) -> list[Output]:
        return self.material.systems

    def add_fields(self) -> None:
        imported = [(key, key) for key, m in self.metrics.items() if m.against == "nothing"]
        self.choose("human", "Human scores", imported, everything="A campaign’s ratings")
        if imported:
            self.fields["human"].widget = forms.Select(choices=self.fields["human"].choices)  # type: ignore[attr-defined]

    def people(self, comparison: Comparison) -> People | None:
        """The campaign's raters, or imported scores that the researcher knows to be human."""
        if not (metric := self.metrics.get(self.cleaned_data["human"])):
            return comparison.people
        if comparison.metric is metric:
            comparison.metric = next((m for m in self.metrics.values() if m is not metric), None)
        scores = {name: m.segment_scores() for name, m in comparison.measured(metric).items()}
        return People(metric.name, metric.higher_is_better, scores)


class BrowserForm(ComparisonForm):
    metric_label = "Score"

    def offers(self, metric: Metric) -> bool:
        return not metric.pooled

    def metric_choices(self) -> list[tuple[str, str]]:
        automatic = super().metric_choices()
        return [*automatic, (HUMAN, "The raters’")] if self.campaigns else automatic

    def default_outputs(self) -> list[Output]:
        return (self.material.systems or self.material.outputs)[:2]

    def add_fields(self) -> None:
        ahead = [("first", "First system ahead"), ("second", "First system behind")]
        self.choose(
            "sort", "Order", [("number", "By number"), ("gap", "Largest difference"), *ahead]
        )
        shown = [("", "All"), ("different", "Translations differ")]
        if self.campaigns:
            shown.append(("disputed", "Score and raters disagree"))
            shown += [(level, f"All {level} adequacy") for level in BINS]
        self.choose("show", "Segments", shown)
        marks = [("systems", "Each other")]
        if self.material.references:
            marks.append(("reference", "The reference"))
        self.choose("marks", "Highlight differences from", marks)
        self.fields |= {
            "search": forms.CharField(max_length=200, required=False, widget=forms.SearchInput),
            "limit": forms.IntegerField(label="Maximum segments", min_value=1, required=False),
            "ngram": forms.CharField(max_length=400, required=False, widget=forms.HiddenInput),
        }

    def browser(self) -> Browser:
        comparison, data = self.comparison(), self.cleaned_data
        if data["metric"] == HUMAN or not comparison.metric:
            comparison.metric = comparison.people.metric if comparison.people else None
        names = ("sort", "search", "ngram", "show", "marks", "limit")
        return Browser(comparison, **{name: data[name] for name in names if data[name]})
