"""The Train form. The method and the languages are chosen before it, and decide what it offers."""

from dataclasses import dataclass
from typing import Any

from django import forms

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import language_name
from mtcore.models import Corpus, Job, TrainedModel
from mtcore.nmt.settings import ARCHITECTURES, NETWORK_PARTS, TrainingSettings, settings_from
from mtcore.systems import training, translating
from mtcore.systems.corpora.overlaps import overlap_warnings
from mtcore.web.forms import SettingsForm, row_field

_UNSUPERVISED = ("start", "pretraining", "mask_share")
_SUPERVISED = ("architecture", "attention", "corpus_temperature", "denoising")
UNUSED_SETTINGS = {
    "supervised": _UNSUPERVISED,
    "unsupervised": (*_SUPERVISED, "subword_sampling"),
    "language-model": (*_SUPERVISED, *_UNSUPERVISED),
}
_LABELS = {"lstm": "LSTM", "gru": "GRU", "cnn": "convolutional encoder"}


@dataclass(frozen=True)
class CorpusChoice:
    """A corpus's line in the form."""

    corpus: Corpus
    is_ticked: bool
    controls: list[forms.BoundField]
    is_open: bool


class TrainForm(SettingsForm):
    settings = TrainingSettings
    placed = ("minutes", "preset", "start", "inherit", "freeze", *_SUPERVISED)

    name = forms.CharField(max_length=120, help_text="Its translations get this name too.")

    def __init__(
        self,
        data: Any,
        project: Project,
        method: str,
        source_lang: str,
        target_lang: str,
        corpus: str = "",
    ) -> None:
        """`corpus` is the id of the one to tick, in place of the largest."""
        super().__init__(data)
        self._project, self.method = project, method
        self.model = TrainedModel(source_lang=source_lang, target_lang=target_lang)
        for name in UNUSED_SETTINGS[method]:
            del self.fields[name]
        self.fields["minutes"].initial = 30 if method == "unsupervised" else 20
        if "start" in self.fields:
            self.fields["start"].label = "Initialisation"
        if architecture := self.fields.get("architecture"):
            architecture.choices = [(k, _LABELS.get(k, k)) for k in ARCHITECTURES]  # type: ignore[attr-defined]
        if not self.model.translates:
            self.fields["name"].help_text = ""
        self._offer_corpora(project, corpus)
        self._offer_testsets(project)
        self._offer_models(project)

    def _offer_corpora(self, project: Project, chosen: str) -> None:
        languages = self.model.languages
        ready = list(project.corpora.filter(is_ready=True))
        # A pair needs a parallel corpus, in either order. One language can use either side.
        fitting = [corpus for corpus in ready if set(languages).issubset(corpus.languages)]
        groups = [fitting]  # One corpus of each group is ticked.
        held_out = "lines held out from training"
        if self.method == "unsupervised":
            groups = [[c for c in ready if c.languages == (tag,)] for tag in languages]
            held_out = "round trips of held-out lines"
        self._usual = [corpus for group in groups for corpus in group]
        self._others = [c for c in ready if c not in fitting and self.method == "supervised"]
        ticked = [max(group, key=lambda c: (str(c.pk) == chosen, c.lines)) for group in groups]
        self.fields["corpora"] = row_field(
            self._usual + self._others,
            many=True,
            initial=[str(corpus.pk) for corpus in ticked],
            error_messages={"required": "Choose a corpus."},
        )
        self.fields["dev"] = row_field(fitting, held_out, label="Validate on", required=False)
        if self.method != "unsupervised":
            for corpus in self._usual + self._others:
                self.fields |= {f"{k}_{corpus.pk}": v for k, v in self._controls(corpus).items()}

    def _controls(self, corpus: Corpus) -> dict[str, forms.Field]:
        percent: dict[str, Any] = {"required": False, "min_value": 0, "max_value": 100}
        controls: dict[str, forms.Field] = {
            "weight": forms.FloatField(label="Weight", required=False, initial=1),
            "from": forms.FloatField(label="From (% of the budget)", initial=0, **percent),
            "until": forms.FloatField(label="Until (%)", initial=100, **percent),
        }
        if not (corpus.source_lang and self.model.translates):
            return controls
        own = corpus.languages
        alone = [f"{language_name(tag)} alone, denoised" for tag in own]
        one_way = [translating.direction_name(way, " → ") for way in (own, own[::-1])]
        labels = [*one_way, "both ways", *alone]
        direction = forms.ChoiceField(
            label="Direction",
            choices=list(zip(training.DIRECTIONS, labels, strict=True)),
            initial=training.natural_direction(own, self.model.languages),
            required=False,
        )
        return {"direction": direction} | controls

    def _offer_testsets(self, project: Project) -> None:
        ways = [self.model.languages]
        if self.method == "unsupervised":
            ways.append(ways[0][::-1])
        testsets = [t for t in project.testsets.order_by("pk") if translating.matching(ways, t)]
        self.warnings = overlap_warnings(self._usual + self._others, testsets)
        self.fields["testsets"] = row_field(
            testsets,
            label="Then translate" if self.model.translates else "Then measure perplexity on",
            many=True,
            required=False,
            initial=[testset.pk for testset in testsets],
        )

    def _offer_models(self, project: Project) -> None:
        reason = "Take a system’s to fuse with it, or a language model’s to compare with it."
        self.fields["vocabulary"] = row_field(
            training.vocabularies(project),
            "a new one",
            required=False,
            help_text="" if self.model.translates else reason,
        )
        self.fields["parent"] = row_field(
            training.parents(project),
            "none: start from random weights",
            label="Parent model",
            required=False,
            help_text="Its vocabulary and its size are kept.",
        )
        self._parts = [p for p in NETWORK_PARTS if self.model.translates or p != "encoder"]
        for name, initial in (("inherit", self._parts), ("freeze", [])):
            self.fields[name] = forms.MultipleChoiceField(
                choices=[(part, part) for part in self._parts],
                widget=forms.CheckboxSelectMultiple,
                required=False,
                initial=initial,
            )

    def usual(self) -> list[CorpusChoice]:
        return [self._offer(corpus) for corpus in self._usual]

    def others(self) -> list[CorpusChoice]:
        """In other languages, or monolingual."""
        return [self._offer(corpus) for corpus in self._others]

    def others_open(self) -> bool:
        errors = self.has_error("denoising") or self.has_error("corpus_temperature")
        return errors or any(offer.is_ticked for offer in self.others())

    def parent_open(self) -> bool:
        return bool(self["parent"].value()) or self.has_error("parent")

    def _offer(self, corpus: Corpus) -> CorpusChoice:
        names = [f"{name}_{corpus.pk}" for name in ("direction", "weight", "from", "until")]
        controls = [self[name] for name in names if name in self.fields]
        is_ticked = str(corpus.pk) in (self["corpora"].value() or ())
        is_other_pair = corpus in self._others and bool(corpus.source_lang)
        is_edited = self.is_bound and any(c.errors or c.name in self.changed_data for c in controls)
        return CorpusChoice(corpus, is_ticked, controls, is_open=is_other_pair or is_edited)

    def start_training(self, **data: Any) -> Job | None:
        fixed = {"source_lang": self.model.source_lang, "target_lang": self.model.target_lang}
        fixed |= {"method": self.method, **self._transfer()}
        if data.get("architecture") in ("", "transformer"):  # The field is then out of sight.
            fixed["attention"] = ""
        uses = [self._use(corpus) for corpus in data["corpora"]]
        settings = settings_from(TrainingSettings, data | fixed)
        rows = {name: data[name] for name in ("dev", "testsets", "vocabulary", "parent")}
        wanted = training.Training(data["name"], settings, uses, **rows)
        return training.start_training(self._project, wanted).job

    def _transfer(self) -> dict[str, str]:
        data = self.cleaned_data
        if not data["parent"]:
            return {"inherit": "", "freeze": ""}
        if not data["inherit"]:
            raise InputError("Take at least one part from the parent.", "inherit")
        whole = data["inherit"] == self._parts  # Which means whatever parts the parent has.
        inherit = "" if whole else ", ".join(data["inherit"])
        return {"inherit": inherit, "freeze": ", ".join(data["freeze"])}

    def _use(self, corpus: Corpus) -> training.Use:
        def given(name: str, default: Any) -> Any:
            value = self.cleaned_data.get(f"{name}_{corpus.pk}")
            return default if value is None else value

        span = given("from", 0) / 100, given("until", 100) / 100
        return training.Use(corpus, given("direction", ""), given("weight", 1.0), span)
