"""The campaign form, for all of an evaluation's test sets at once."""

from typing import Any

from django import forms

from campaigns.evaluations import planning
from campaigns.evaluations.editing import system_names
from campaigns.models import Evaluation
from campaigns.planning.prefill_origins import origins_for
from campaigns.planning.settings import Draft
from campaigns.protocols.base import Protocol
from campaigns.protocols.declaring import Setting
from campaigns.ratings.judged import JUDGE
from campaigns.results.wording import abridged
from campaigns.web.planning.forms import CampaignForm
from evalsite.common.languages import language_name
from mtcore.web.forms import row_field


class CampaignsForm(CampaignForm):
    def __init__(self, data: Any, evaluation: Evaluation, protocol: Protocol) -> None:
        self.testsets = list(evaluation.testsets())
        super().__init__(data, self.testsets[0], protocol, None)
        self.default_name = self.fields["name"].widget.attrs["placeholder"] = (
            f"{evaluation.name[:70]}: {protocol.name}"
        )
        self.fields["name"].help_text = "Each campaign adds its language pair. Raters never see it."
        self.fields["segments"].help_text = "Segments of each test set. If empty, all."
        self._add_choices(evaluation)

    def _applies(self, setting: Setting) -> bool:
        """A setting that needs documents or domains is offered if every test set has them."""
        return setting.name not in planning.OF_ONE_TESTSET and all(
            self.applies_to(testset, setting) for testset in self.testsets
        )

    def _prefills(self) -> dict[str, str]:
        """A review is of one campaign, and so of one language pair."""
        is_judged = all(JUDGE in origins_for(testset) for testset in self.testsets)
        return {JUDGE: "The LLM judge, a model"} if is_judged else {}

    def _add_rows(self, fields: dict[str, Any], raters: list[str], is_stored: bool) -> None:
        """Those of a single test set are not offered."""

    def _add_choices(self, evaluation: Evaluation) -> None:
        systems = system_names(self.testsets, references=False)
        names = {name: name for name in systems}
        names |= {n: f"{n} (reference)" for n in system_names(self.testsets) if n not in names}
        self.fields["systems"] = forms.MultipleChoiceField(
            choices=names, widget=forms.CheckboxSelectMultiple, initial=systems
        )
        people = list(evaluation.project.people.filter(retired=False))
        dealt = planning.people_by_testset(people, self.testsets)
        pairs: Any = row_field(self.testsets, many=True, label="Language pairs")
        pairs.choices = [
            (t.pk, f"{t}: {abridged(dealt[t], 4) or 'no rater has these languages'}")
            for t in self.testsets
        ]
        pairs.initial = [testset.pk for testset in self.testsets if dealt[testset]]
        fitting = [person for person in people if any(person in own for own in dealt.values())]
        raters: Any = row_field(fitting, many=True, label="Raters")
        raters.choices = [
            (p.pk, f"{p} ({', '.join(map(language_name, p.languages or [p.native_language]))})")
            for p in fitting
        ]
        raters.initial = [person.pk for person in fitting]
        raters.help_text = "Each is given the pairs whose languages they have."
        self.has_raters = bool(fitting)
        self.fields |= {"testsets": pairs, "chosen_people": raters}
        if self.protocol.gives_scores:
            self.fields["reuses"] = forms.BooleanField(
                label="Reuse earlier ratings",
                help_text="What a campaign of this project has rated under the same protocol and "
                "scale is not rated again. A goal, or a score for whole documents, rules that out.",
                initial=True,
                required=False,
            )

    def drafts(self) -> list[Draft]:
        data = self.cleaned_data
        dealt = planning.people_by_testset(data["chosen_people"], self.testsets)
        name = data["name"] or self.default_name
        return [
            self.draft_on(
                testset, planning.own_settings(testset, name, data["systems"], dealt[testset])
            )
            for testset in data["testsets"]
        ]
