"""What to compare. The pages and the API read the same query."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import QueryDict

from campaigns.comparison.browser import ANY_CHECK, Browser
from campaigns.comparison.comparison import Comparison
from campaigns.comparison.contents import Contents, SubsetLabels
from campaigns.comparison.human_scores import HUMAN, HumanScores, is_human, rated_campaigns
from campaigns.models import Campaign
from campaigns.results.stats.bins import BINS
from mtcore.metrics import metrics
from mtcore.metrics.base import Metric
from mtcore.metrics.checks.failures import PLACEHOLDERS
from mtcore.metrics.significance import TESTS
from mtcore.models import Output

_FILTERS = {"origlang": "Original language", "domain": "Domain", "length": "Length"}


class ComparisonForm(forms.Form):
    """Every field is optional. One that offers no real choice is not drawn."""

    data: QueryDict
    is_style: bool | None = None  # Whether it offers only metrics of style, only others, or all.

    def __init__(self, contents: Contents, subsets: SubsetLabels, query: QueryDict) -> None:
        super().__init__(query.copy(), label_suffix="")
        self.query = query.urlencode()
        self.contents = contents
        self.campaigns = {str(each.pk): each for each in self.offered_campaigns()}
        # The first is the default, which a check is only if there is nothing else.
        offered = sorted(filter(self.offers, contents.metrics.values()), key=lambda m: m.is_check)
        self.metrics = {metric.key: metric for metric in offered}
        self.fields["outputs"] = forms.MultipleChoiceField(
            label="Systems",
            choices=[(output.pk, str(output)) for output in self.offered_outputs()],
            widget=forms.CheckboxSelectMultiple,
            required=False,
        )
        self.add_menu("metric", "Metric", [(key, m.name) for key, m in self.metrics.items()])
        references = [(output.pk, str(output)) for output in contents.references]
        self.add_menu("reference", "Reference", references, everything="All together")
        for name, label in _FILTERS.items():
            self.add_menu(name, label, subsets[name], everything="Any")
        self.add_menu("campaign", "Ratings", [(pk, str(c)) for pk, c in self.campaigns.items()])
        self.add_fields()
        if not query.getlist("outputs"):
            self.data.setlist("outputs", [str(output.pk) for output in self.default_outputs()])

    def add_menu(
        self, name: str, label: str, choices: Iterable[tuple[Any, str]], everything: str = ""
    ) -> None:
        """Its first entry is its default."""
        options = list(choices)
        widget = forms.Select if len(options) > 1 else forms.HiddenInput
        if everything:
            options.insert(0, ("", everything))
        self.fields[name] = forms.ChoiceField(
            label=label, choices=options, required=False, widget=widget
        )

    def offers(self, metric: Metric) -> bool:
        return self.is_style in (None, metric.is_style)

    def offered_campaigns(self) -> Iterable[Campaign]:
        return rated_campaigns(self.contents.testset)

    def offered_outputs(self) -> list[Output]:
        return self.contents.outputs

    def default_outputs(self) -> list[Output]:
        return self.offered_outputs()

    def add_fields(self) -> None:
        self.add_menu("test", "Paired test", [(key, key.capitalize()) for key in TESTS])

    def menus(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name != "outputs"]

    def chosen_campaign(self) -> Campaign | None:
        return self.campaigns.get(self.cleaned_data["campaign"] or next(iter(self.campaigns), ""))

    def comparison(self) -> Comparison:
        data = self.cleaned_data
        outputs = {str(output.pk): output for output in self.contents.outputs}
        return Comparison(
            self.contents,
            [outputs[pk] for pk in dict.fromkeys(data["outputs"])],
            self.metrics.get(data["metric"]) or next(iter(self.metrics.values()), None),
            outputs.get(data["reference"]),
            self.chosen_campaign(),
            [self.contents.subsets[name][data[name]] for name in _FILTERS if data[name]],
            data.get("test") or next(iter(TESTS)),
        )


class QualityForm(ComparisonForm):
    is_style = False

    def offered_outputs(self) -> list[Output]:
        # A reference has a score of quality only if one was imported for it.
        results = self.contents.results.filter(metric__in=self.metrics)
        scored = set(results.values_list("output", flat=True))
        return [o for o in self.contents.outputs if not o.is_reference or o.pk in scored]


class StyleForm(ComparisonForm):
    is_style = True


class MetaEvaluationForm(QualityForm):
    def offered_campaigns(self) -> Iterable[Campaign]:
        """Raters who started from pre-filled spans flatter whatever marked those."""
        campaigns = super().offered_campaigns()
        return sorted(campaigns, key=lambda each: (not each.is_rated, bool(each.prefill)))  # type: ignore[attr-defined]

    def default_outputs(self) -> list[Output]:
        return self.contents.systems

    def add_fields(self) -> None:
        imported = [m for m in self.metrics.values() if m.against == "nothing"]
        people = [metric.key for metric in imported if is_human(metric)]
        plotted = sorted(self.metrics.values(), key=is_human)
        self.add_menu("metric", "Metric to plot", [(m.key, m.name) for m in plotted])
        choices = [(m.key, m.key) for m in sorted(imported, key=is_human, reverse=True)]
        self.add_menu("human", "Human scores", choices, everything="A campaign’s ratings")
        if imported:
            self.fields["human"].widget = forms.Select(choices=self.fields["human"].choices)  # type: ignore[attr-defined]
        is_rated = any(campaign.is_rated for campaign in self.campaigns.values())  # type: ignore[attr-defined]
        if people and not is_rated and not self.data.get("human"):
            self.data["human"] = people[0]

    def human_scores(self, comparison: Comparison) -> HumanScores | None:
        """The campaign's raters, or imported scores that the researcher knows to be human."""
        metric = self.metrics.get(self.cleaned_data["human"])
        if comparison.metric is metric or not self.cleaned_data["metric"]:
            others = (m for m in self.metrics.values() if m is not metric and not is_human(m))
            comparison.metric = next(others, None)
        if not metric:
            return comparison.human
        scores = {name: m.segment_scores() for name, m in comparison.measured(metric).items()}
        return HumanScores(metric, scores)


class BrowserForm(ComparisonForm):
    def offers(self, metric: Metric) -> bool:
        return not metric.pooled

    def default_outputs(self) -> list[Output]:
        return (self.contents.systems or self.contents.outputs)[:2]

    def offered_outputs(self) -> list[Output]:
        """A browser sends ticks in the page's order, so the chosen ones lead, to stay in theirs."""
        places = {pk: place for place, pk in enumerate(self.data.getlist("outputs"))}
        return sorted(self.contents.outputs, key=lambda o: places.get(str(o.pk), len(places)))

    def add_fields(self) -> None:
        scores = [(key, metric.name) for key, metric in self.metrics.items()]
        shown = [("", "All"), ("different", "Translations differ")]
        if self.campaigns:
            scores.append((HUMAN, "The raters’"))
            shown.append(("disputed", "Score and raters disagree"))
            shown += [(level, f"All {level} adequacy") for level in BINS]
        self.add_menu("metric", "Score", scores)
        orders = [("number", "By number"), ("gap", "Largest difference")]
        orders += [("first", "First system ahead"), ("second", "First system behind")]
        self.add_menu("sort", "Order", orders)
        self.add_menu("show", "Segments", shown)
        self._add_findings_menu()
        marks = [("systems", "Each other")]
        if self.contents.references:
            marks.append(("reference", "The reference"))
        self.add_menu("marks", "Highlight differences from", marks)
        self.fields |= {
            "search": forms.CharField(max_length=200, required=False, widget=forms.SearchInput),
            "limit": forms.IntegerField(label="Maximum segments", min_value=1, required=False),
            "ngram": forms.CharField(max_length=400, required=False, widget=forms.HiddenInput),
        }

    def _add_findings_menu(self) -> None:
        """Every choice is valid, but only those that can find something here are drawn."""
        choices = {"": "Any segment", ANY_CHECK: "Fails a check"}
        for key, metric in metrics().items():
            if metric.is_check or metric.sends_texts:
                choices[key] = f"Fails {key}" if metric.is_check else f"Marked by {metric.name}"
        found = {key for key, m in self.metrics.items() if m.is_check or m.sends_texts}
        if self.contents.testset.has_placeholders:
            found.add(PLACEHOLDERS)
        if any(metrics()[key].is_check for key in found):
            found.add(ANY_CHECK)
        drawn = [
            item for item in choices.items() if item[0] in {"", self.data.get("findings"), *found}
        ]
        field = forms.ChoiceField(label="Errors", choices=list(choices.items()), required=False)
        field.widget = forms.Select(choices=drawn) if len(drawn) > 1 else forms.HiddenInput()
        self.fields["findings"] = field

    def browser(self) -> Browser:
        comparison = self.comparison()
        data = self.cleaned_data
        if data["metric"] == HUMAN or not comparison.metric:
            comparison.metric = comparison.human.metric if comparison.human else None
        names = ("sort", "search", "ngram", "show", "marks", "limit", "findings")
        return Browser(comparison, **{name: data[name] for name in names if data[name]})
