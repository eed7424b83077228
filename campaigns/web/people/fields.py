"""The two ways in which a form gives a campaign its raters: typing names, and ticking people."""

import re
from collections.abc import Collection
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from campaigns.models import Campaign, Person
from campaigns.people.choosing import by_fit
from campaigns.people.names import name_key, numbered
from campaigns.planning.shares import MOST_RATERS
from mtcore.models import TestSet

_MOST_SHOWN = 50  # Of those who fit, and of the rest. A search finds the others.
_COUNT = re.compile(r"\d{1,6}")


class RatersField(forms.CharField):
    """Names, one to a line, or how many raters there are.

    `existing` are the campaign's other raters, and `kept` the names that the box is filled with.
    Unless those are stored, they are checked against the project's raters as typed ones are.
    """

    def __init__(
        self,
        project: int,
        existing: Collection[str] = (),
        kept: Collection[str] = (),
        is_stored: bool = True,
        **options: Any,
    ) -> None:
        help_text = (
            "One name per line, or a number such as 12. They get a link to this campaign alone."
        )
        box = forms.Textarea({"rows": 4})
        super().__init__(widget=box, help_text=help_text, required=False, **options)
        self.project, self.existing, self.kept = project, existing, set(kept)
        self.is_stored = is_stored

    def clean(self, value: Any) -> list[str]:
        names = self._split(super().clean(value))
        new = [name for name in names if name not in self.kept]
        counts = [name for name in new if _COUNT.fullmatch(name)]
        self._refuse_namesakes(new if self.is_stored else names)
        if len(counts) != 1:  # Several numbers are the raters' ids.
            return names
        names.remove(counts[0])
        return names + numbered(min(int(counts[0]), MOST_RATERS + 1), [*self.existing, *names])

    def _split(self, text: str) -> list[str]:
        if "\n" in text or text in self.kept:
            names = text.splitlines()
        elif text.count(",") > 1 and ";" not in text:
            raise ValidationError(
                "This looks like several names. Put each on a line of its own."
                " If it is one name, end it with a semicolon."
            )
        else:
            names = text.split(";")
        return [name.strip() for name in names if name.strip()]

    def _refuse_namesakes(self, names: list[str]) -> None:
        """Whoever types such a name expects it to be that person, and a name cannot tell."""
        people = Person.objects.filter(project=self.project, retired=False)
        stored = people.values_list("name", flat=True) if names else []
        known = {name_key(name): name for name in stored}
        for name in names:
            if name_key(name) in known and not _COUNT.fullmatch(name):
                raise ValidationError(
                    f"The project has a rater named {known[name_key(name)]}. Tick them in its list"
                    " instead or, if this is someone else, type a name that tells the two apart."
                )


class PeopleWidget(forms.CheckboxSelectMultiple):
    """Those who are ticked or fit the test set come first, and the rest is folded away."""

    template_name = "campaigns/people/choices.html"

    def __init__(self, testset: TestSet, campaign: Campaign | None, wanted: str = "") -> None:
        super().__init__()
        self.testset, self.campaign, self.wanted = testset, campaign, wanted
        self.people = Person.objects.filter(project=testset.project_id, retired=False)
        if campaign:
            self.people = self.people.exclude(participants__campaign=campaign)

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        ids, people = set(self.format_value(value)), list(self.people.all())
        ticked = [person for person in people if str(person.pk) in ids]
        unticked = [person for person in people if str(person.pk) not in ids]
        fitting, others = by_fit(unticked, self.testset, self.wanted)
        return {
            "testset": self.testset,
            "campaign": self.campaign,
            "wanted": self.wanted,
            "ticked": ticked,
            "fitting": fitting[:_MOST_SHOWN],
            "others": others[:_MOST_SHOWN],
            "unlisted": len(fitting[_MOST_SHOWN:]) + len(others[_MOST_SHOWN:]),
            "size": len(people),
            "has_search": len(people) > _MOST_SHOWN,
        }


class PeopleField(forms.Field):
    """The ids of some of the project's raters. Those of a launched `campaign` are not offered."""

    def __init__(self, testset: TestSet, campaign: Campaign | None = None) -> None:
        widget = PeopleWidget(testset, campaign)
        super().__init__(label="The project’s raters", widget=widget, required=False)

    @property
    def choices(self) -> list[tuple[int, str]]:
        """For a stale form to say whom someone else has chosen."""
        return list(self.widget.people.values_list("pk", "name"))

    def to_python(self, value: Any) -> list[int]:
        """Whether they can be chosen is checked where they are stored, as for the API."""
        return [forms.IntegerField().clean(pk) for pk in value or []]
