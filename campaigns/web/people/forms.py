from dataclasses import asdict
from typing import Any

from django import forms

from campaigns.models import Campaign, Participant, Person
from campaigns.people.names import LONGEST_NAME
from campaigns.people.roster import Details, details_of, matching
from campaigns.web.people.fields import PeopleField, RatersField
from campaigns.web.quality.forms import ProfileForm
from evalsite.common.languages import language_name
from evalsite.common.stale_forms import EditForm


class AddRatersForm(forms.Form):
    """For a campaign that is launched."""

    def __init__(self, data: Any, campaign: Campaign) -> None:
        super().__init__(data)
        # It is read only once the form is sent, so a page of thousands of raters stays light.
        existing = campaign.participants.values_list("name", flat=True)
        self.fields["people"] = PeopleField(campaign.rated_testset, campaign)
        self.fields["raters"] = RatersField(campaign.project_id, existing, label="New raters")

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            self.add_error("raters", "This field is required, unless you tick someone.")


class AddPeopleForm(forms.Form):
    people = forms.CharField(
        label="Names, or rows from a spreadsheet",
        strip=False,  # A first cell may be empty.
        widget=forms.Textarea({"rows": 5, "placeholder": "Surname, First; English, German"}),
        help_text="One person per line: name; languages; professional (yes or no); bilingual (yes"
        " or no); native language. Only the name is needed. Under a row of these headings, the"
        " columns can come in any order.",
    )
    namesakes = forms.BooleanField(
        label="Allow namesakes",
        required=False,
        help_text="Adds a different person under a name that is there already.",
    )


class PersonForm(EditForm, ProfileForm):
    field_order = ["name", "languages"]  # noqa: RUF012

    name = forms.CharField(max_length=LONGEST_NAME)
    languages = forms.CharField(
        max_length=1000, required=False, help_text="Names or codes, such as English, de, pt-BR."
    )

    def __init__(self, data: Any, person: Person) -> None:
        known = asdict(details_of(person)) | {"languages": ", ".join(person.languages)}
        super().__init__(data, initial={key.removeprefix("is_"): known[key] for key in known})

    def details(self) -> Details:
        given = self.cleaned_data
        return Details(
            given["name"],
            [given["languages"]],
            given["professional"],
            given["bilingual"],
            given["native_language"],
        )


class NameForm(EditForm):
    name = forms.CharField(
        label="Name in this campaign",
        max_length=LONGEST_NAME,
        help_text="They see it on their page. Results and exports follow.",
    )


class LinkForm(forms.Form):
    """Nobody is selected at first, not even a namesake."""

    person = forms.ModelChoiceField(Person.objects.none(), label="This is the project’s rater")

    def __init__(self, data: Any, rater: Participant) -> None:
        super().__init__(data)
        field: Any = self.fields["person"]
        people = rater.campaign.project.people.exclude(participants__campaign=rater.campaign)
        field.queryset = people
        self.people = matching(people)
        field.choices = [("", "Choose…"), *((each.pk, _label(each)) for each in self.people)]


def _label(person: Person) -> str:
    languages = ", ".join(map(language_name, person.languages))
    return " · ".join(filter(None, [person.name, languages, f"no. {person.pk}"]))
