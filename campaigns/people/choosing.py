"""Choosing a project's raters for a campaign."""

from collections.abc import Collection, Iterable
from functools import cache

from campaigns.models import Campaign, Participant, Person
from campaigns.models.people import PROFILE
from campaigns.people.names import name_key, told_apart
from campaigns.people.roster import matching
from evalsite.common.errors import InputError
from evalsite.common.languages import are_close
from mtcore.models import TestSet


def chosen_people(project: int, ids: Collection[int]) -> list[Person]:
    """In the order in which they joined the project."""
    if not ids:
        return []
    people = Person.objects.filter(project=project).in_bulk()
    for pk in ids:
        if pk not in people:
            raise InputError(f"This project has no rater with the id {pk}.", "people")
        if people[pk].retired:
            raise InputError(f"{people[pk]} is retired, and gets no new campaigns.", "people")
    return [people[pk] for pk in sorted(set(ids))]


def places_for(
    campaign: Campaign, ids: Collection[int], others: Collection[Participant]
) -> list[Participant]:
    """Unsaved raters with a copy of each person's profile. Of two namesakes, one gets a number."""
    taken = {name_key(rater.name) for rater in others}
    unlinked = {name_key(rater.name) for rater in others if not rater.person_id}
    present = {rater.person_id for rater in others}
    places = []
    for person in chosen_people(campaign.project_id, ids):
        if person.pk in present:
            raise InputError(f"{person} is in this campaign already.", "people")
        if name_key(person.name) in unlinked:  # One person could get two shares.
            raise InputError(
                f"The campaign has another rater named {person}. If that is this person, keep"
                " only one of them, or link the two. Otherwise, give the other a different name.",
                "people",
            )
        name = told_apart(person.name, taken)
        taken.add(name_key(name))
        profile = {field: getattr(person, field) for field in PROFILE}
        places.append(Participant(campaign=campaign, person=person, name=name, **profile))
    return places


def by_fit(
    people: Iterable[Person], testset: TestSet, wanted: str = ""
) -> tuple[list[Person], list[Person]]:
    """Those who have the target language, led by those who also have the source's; and the rest."""
    close = cache(are_close)

    def has(person: Person, language: str) -> bool:
        tags = filter(None, [*person.languages, person.native_language])
        return any(close(tag, language) for tag in tags)

    fitting: list[Person] = []
    others: list[Person] = []
    for person in matching(people, wanted):
        (fitting if has(person, testset.target_lang) else others).append(person)
    fitting.sort(key=lambda person: not has(person, testset.source_lang))
    return fitting, others
