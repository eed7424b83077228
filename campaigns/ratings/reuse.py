"""Takes an earlier campaign's ratings as ratings of a later one's segments and systems."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from campaigns.models import Campaign, Participant
from campaigns.people.names import name_key
from campaigns.ratings.readers.base import LONGEST_NAME
from campaigns.ratings.table import Rating
from mtcore.models import Output
from mtcore.testsets.assemble import unused_name

RatedScreen = list[Rating]
"""One rater's answer to one screen, with a row for each text and criterion."""


def matching_screens(
    ratings: Iterable[Rating],
    segments: Mapping[int, int],
    outputs: Sequence[Output],
    *,
    together: bool,
) -> Iterator[RatedScreen]:
    """The earlier screens, with only these outputs' texts, and under the later segments' numbers.

    Texts that are rated `together` are judged against each other, so one alone is not taken.
    """
    screens: dict[tuple[str, int | str, int | str], dict[tuple[str, str], Rating]] = {}
    for rating in ratings:
        number = segments.get(int(rating.segment))
        is_scored = rating.kind == "system" and rating.score is not None
        if number and is_scored and rating.target in _texts(outputs, number):
            rows = screens.setdefault((rating.rater, rating.segment, rating.item), {})
            rows[rating.target, rating.criterion] = replace(rating, segment=number)
    for rows in screens.values():
        screen = list(rows.values())
        is_alone = len({rating.target for rating in screen}) == 1
        if not (together and is_alone and len(_texts(outputs, int(screen[0].segment))) > 1):
            yield screen


def _texts(outputs: Sequence[Output], number: int) -> set[str]:
    return {output.texts[number - 1] for output in outputs} - {None}


def earlier_raters(campaign: Campaign) -> dict[tuple[int, str], Participant]:
    """The raters of the reused campaigns, by their campaign's id and their name in it.

    Each has the name that they go by here, and must not be saved. Only a project's rater is known
    to be the same person in two campaigns, so any other namesake gets their campaign's name too.
    """
    origins = [reuse.origin for reuse in campaign.reuses.select_related("origin").defer("segments")]
    if not origins:
        return {}
    own = list(campaign.participants.all())
    taken = {name_key(rater.name) for rater in own}
    people = {rater.person_id: rater for rater in own if rater.person_id}
    found = {}
    for origin in origins:
        for rater in origin.participants.filter(done__gt=0):
            key = origin.pk, rater.name
            # An exclusion there does not reach the same person's work here.
            if not rater.excluded and rater.person_id in people:
                found[key] = people[rater.person_id]
                continue
            if name_key(rater.name) in taken:
                longer = f"{rater.name[:60]} ({origin.name}"[: LONGEST_NAME - 10] + ")"
                used = {other.name for other in (*own, *found.values())}
                rater.name = unused_name(longer, used)
            taken.add(name_key(rater.name))
            found[key] = rater
            if rater.person_id and not rater.excluded:
                people[rater.person_id] = rater
    return found


def raters_of(campaign: Campaign) -> list[Participant]:
    """Everyone whose ratings the campaign has, under the names that those bear."""
    return list(dict.fromkeys([*campaign.participants.all(), *earlier_raters(campaign).values()]))


def excluded_raters(campaign: Campaign) -> set[str]:
    """The names of the raters whose ratings are kept, but do not count."""
    return {rater.name for rater in raters_of(campaign) if rater.excluded}
