"""Saying which of a project's raters a campaign's rater is. Only a researcher ever decides that."""

from django.db import transaction
from django.db.models import QuerySet

from campaigns.models import Campaign, Participant, Person
from campaigns.models.people import PROFILE
from campaigns.people.names import name_key
from campaigns.people.roster import Details, add_people
from evalsite.common.errors import InputError


def link(rater: Participant, person: Person) -> None:
    """The person's link now leads to this rater's work. The rater keeps their name and own link."""
    with transaction.atomic():
        _check_unlinked(rater)
        assert person.project_id == rater.campaign.project_id
        if same := rater.campaign.participants.filter(person=person).first():
            raise InputError(f"{person} is in this campaign already, as {same}.", "person")
        rater.person = person
        if rater.campaign.state != Campaign.State.CLOSED:
            for field in PROFILE:
                if getattr(rater, field) in (None, ""):
                    setattr(rater, field, getattr(person, field))
        rater.save(update_fields=["person", *PROFILE])


@transaction.atomic
def make_person(rater: Participant) -> Person:
    """A new rater of the project, even if one of that name is there."""
    _check_unlinked(rater)
    campaign, testset = rater.campaign, rater.campaign.rated_testset
    languages = [testset.source_lang] if campaign.settings.against == "source" else []
    profile = {field: getattr(rater, field) for field in PROFILE}
    details = Details(rater.name, [*languages, testset.target_lang], **profile)
    (person,) = add_people(campaign.project, [details], namesakes=True)
    link(rater, person)
    return person


def unlink(rater: Participant) -> None:
    rater.person = None
    rater.save(update_fields=["person"])


def linkable_namesakes(person: Person) -> list[Participant]:
    """Raters who may be this person, to be offered to the researcher."""
    raters: QuerySet[Participant] = Participant.objects.filter(
        campaign__project=person.project_id,
        campaign__is_imported=False,
        is_crowd=False,
        person=None,
    ).exclude(campaign__in=person.participants.values("campaign"))
    key = name_key(person.name)
    ids = [pk for pk, name in raters.values_list("pk", "name") if name_key(name) == key]
    return list(Participant.objects.filter(pk__in=ids).select_related("campaign__testset"))


def _check_unlinked(rater: Participant) -> None:
    """Locks the campaign, so that a second click finds what the first has done."""
    rater.campaign.check_rated_here()
    if rater.is_crowd:
        raise InputError("A crowd worker is known only by their id, and cannot be linked.")
    Campaign.objects.select_for_update(no_key=True).filter(pk=rater.campaign_id).first()
    rater.refresh_from_db(fields=["person", *PROFILE])
    if rater.person:
        raise InputError(f"{rater} is linked to {rater.person} already. Undo that first.")
