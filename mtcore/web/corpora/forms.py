"""Forms that add a corpus from files, or derive one from that whose page they are opened from."""

from typing import Any

from django import forms

from evalsite.accounts.models import Project
from evalsite.common.languages import language_name
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt.settings import CleaningRules, Decoding, settings_from
from mtcore.systems.corpora import synthetic
from mtcore.systems.corpora.saving import Side, add_corpus
from mtcore.systems.translating import direction_name
from mtcore.web.forms import SettingsForm, language_field, row_field


class CorpusForm(SettingsForm):
    settings = CleaningRules

    name = forms.CharField(max_length=120)
    source_lang = language_field("Source language", "en or English", required=False)
    target_lang = language_field("Target language", "de or pt-BR", required=False)
    source = forms.FileField(label="Source file", required=False)
    target = forms.FileField(label="Target file", required=False)
    source_path = forms.CharField(label="Or its path on the server", required=False)
    target_path = forms.CharField(label="Or its path on the server", required=False)
    encoding = forms.CharField(
        required=False, max_length=30, help_text="Only if it is not Unicode: for example cp1252."
    )


def add_posted_corpus(user: Any, project: Project, **data: Any) -> Corpus:
    """From the form or from the API, whose fields have the same names."""
    sides = [
        Side(field, data[f"{field}_lang"], data.get(field), data[f"{field}_path"])
        for field in ("source", "target")
    ]
    filled = [side for side in sides if side.upload or side.path or side.language]
    rules = settings_from(CleaningRules, data)
    return add_corpus(user, project, data["name"], filled, rules, data["encoding"])


def back_translate_posted(name: str, corpus: Corpus, model: TrainedModel, **data: Any) -> Corpus:
    """From the form or from the API, where the settings of decoding stand among the others."""
    options = {key: data[key] for key in ("language", "into", "monolingual")}
    return synthetic.back_translate(name, corpus, model, settings_from(Decoding, data), **options)


def _seed() -> forms.Field:
    return forms.IntegerField(initial=1, help_text="The same seed gives the same lines.")


def _percent(label: str, **more: Any) -> forms.Field:
    return forms.FloatField(label=label, min_value=0, max_value=100, **more)


class DerivingForm(SettingsForm):
    title: str  # Of the page and its button.
    explanation: str
    obstacle = ""  # Why the form cannot be used yet.

    name = forms.CharField(label="Name of the new corpus", max_length=120)

    def __init__(self, data: Any, corpus: Corpus, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.corpus = corpus
        self.prepare()
        if not corpus.is_ready:
            self.obstacle = f"{corpus} is not ready yet."

    def prepare(self) -> None:
        raise NotImplementedError

    def derive(self, **data: Any) -> Corpus:
        raise NotImplementedError

    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field not in self.advanced()]


class TranslationForm(DerivingForm):
    title = "Back-translate"
    explanation = (
        "A model translates each line. Its translation becomes the source, and the real text the "
        "target, so that the new corpus can train a system for the opposite direction."
    )
    settings = Decoding
    placed = ("beam",)

    def prepare(self) -> None:
        ways = [
            (f"{model.pk}:{side}:{into}", f"{model}: {direction_name((side, into))}")
            for model in self.corpus.project.trained_models.all()
            for side, (_, into) in synthetic.ways_to_translate(self.corpus, model)
        ]
        self.fields["model"] = forms.ChoiceField(choices=ways)
        self.fields["beam"].initial = synthetic.GREEDY.beam
        self.fields["monolingual"] = forms.BooleanField(
            label="Keep only the translations",
            required=False,
            help_text="For a language model of translated text.",
        )
        self.fields.pop("fusion")
        self.order_fields(["name", "model"])
        if not ways:
            languages = " or ".join(self.corpus.language_names)
            self.obstacle = f"No finished model translates from {languages}. Add one first."

    def derive(self, **data: Any) -> Corpus:
        pk, data["language"], data["into"] = data["model"].split(":")
        data["model"] = self.corpus.project.trained_models.get(pk=pk)
        data["beam"] = data["beam"] or synthetic.GREEDY.beam
        return back_translate_posted(corpus=self.corpus, **data)


class _RivalsForm(DerivingForm):
    def prepare(self) -> None:
        rivals = [each for each in synthetic.back_translations(self.corpus) if each != self.corpus]
        self.fields["second"] = row_field(rivals, label="The other back-translation")
        if not rivals:
            self.obstacle = "This needs two back-translations of one corpus. Make another first."


class SplitForm(_RivalsForm):
    title = "Split at random"
    explanation = "Each sentence keeps one of its two back-translations, chosen at random."

    def prepare(self) -> None:
        super().prepare()
        self.fields["share"] = _percent("Share from the other, in percent", initial=50)
        self.fields["seed"] = _seed()

    def derive(self, **data: Any) -> Corpus:
        data["share"] /= 100
        return synthetic.split_randomly(first=self.corpus, **data)


class SelectionForm(_RivalsForm):
    title = "Select by ΔP"
    explanation = (
        "A model scores both back-translations of each sentence. ΔP is the other’s probability per "
        "token over this one’s. The other is taken where ΔP is high, and this one elsewhere. "
        "Start from the supervised system’s corpus, and choose the unsupervised one as the other."
    )

    def prepare(self) -> None:
        super().prepare()
        models = self.corpus.project.trained_models.all()
        maker = synthetic.model_of(self.corpus)
        self.fields["scorer"] = row_field(
            [model for model in models if synthetic.scoring_direction(self.corpus, model)],
            label="Score with",
            initial=maker.pk if maker else None,
        )
        self.fields["threshold"] = forms.FloatField(
            required=False, help_text="Take the other where ΔP is at least this, such as 0.65."
        )
        self.fields["share"] = _percent(
            "Or a share, in percent",
            required=False,
            help_text="Take the other for the lines with the highest ΔP, such as 40.",
        )

    def derive(self, **data: Any) -> Corpus:
        if data["share"] is not None:
            data["share"] /= 100
        return synthetic.select_by_delta_p(first=self.corpus, **data)


class MixForm(DerivingForm):
    title = "Mix with other corpora"
    explanation = (
        "The new corpus holds every line of those ticked. A tag is a reserved token at the start "
        "of a synthetic source, by which a system can tell it from real text."
    )

    def prepare(self) -> None:
        ready = self.corpus.project.corpora.filter(is_ready=True)
        self.fields["corpora"] = row_field(
            [each for each in ready if sorted(each.languages) == sorted(self.corpus.languages)],
            many=True,
            initial=[self.corpus.pk],
        )
        self.fields["tags"] = forms.ChoiceField(
            choices=[("none", "No tag"), ("one", "One tag"), ("origin", "A tag for each origin")],
            widget=forms.RadioSelect,
            initial="one" if self.corpus.source_lang else "none",
        )

    def derive(self, **data: Any) -> Corpus:
        return synthetic.mix(**data)


class SubsetForm(DerivingForm):
    title = "Take a subset"
    explanation = "Random lines, in their order. With one seed, a larger subset holds a smaller."

    def prepare(self) -> None:
        self.fields["lines"] = forms.IntegerField(help_text=f"Of {self.corpus.lines:,}.")
        self.fields["seed"] = _seed()
        if self.corpus.source_lang:
            sides = [(tag, f"{language_name(tag)} only") for tag in self.corpus.languages]
            self.fields["language"] = forms.ChoiceField(
                label="Sides", choices=[("", "both"), *sides], required=False
            )

    def derive(self, **data: Any) -> Corpus:
        return synthetic.subset(corpus=self.corpus, **data)
