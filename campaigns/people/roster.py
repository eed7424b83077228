"""Adding, finding and changing a project's raters."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cache, lru_cache
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from campaigns.models import Campaign, Participant, Person
from campaigns.models.people import PROFILE
from campaigns.people.names import checked_name, is_taken, name_key, rename
from evalsite.accounts.models import Project, new_secret
from evalsite.common.errors import InputError
from evalsite.common.languages import language_name, language_tag, split_pair

MOST_PEOPLE = 10_000
MOST_LANGUAGES = 30
LONGEST_LANGUAGE = 35
# Also “English → German” and “en>de”, as agencies list pairs.
_BETWEEN_LANGUAGES = re.compile(r"[,;/|&\n→↔–]|<?-?>| (?:and|to|-) ")


@dataclass(frozen=True)
class Details:
    """What a researcher says about a person. Languages are names or codes."""

    name: str
    languages: list[str] = field(default_factory=list)
    is_professional: bool | None = None
    is_bilingual: bool | None = None
    native_language: str = ""

    def checked(self) -> "Details":
        languages = [language for text in self.languages for language in _split_languages(text)]
        if len(languages) > MOST_LANGUAGES:
            raise InputError(f"A rater has at most {MOST_LANGUAGES} languages.", "languages")
        tags = dict.fromkeys(tag for text in languages for tag in _tags(text))
        native = self.native_language.strip()
        return Details(
            checked_name(self.name),
            list(tags),
            self.is_professional,
            self.is_bilingual,
            _tag(native, "native_language") if native else "",
        )


@lru_cache(maxsize=256)  # A long list names the same few languages again and again.
def _tags(text: str) -> tuple[str, ...]:
    return tuple(_tag(language, "languages") for language in split_pair(text, "languages"))


@lru_cache(maxsize=256)
def _tag(text: str, field: str) -> str:
    if len(text) > LONGEST_LANGUAGE:
        raise InputError(f"“{text[:LONGEST_LANGUAGE]}…” is not a language.", field)
    return language_tag(text, field)


def details_of(person: Person) -> Details:
    return Details(**{each.name: getattr(person, each.name) for each in fields(Details)})


def _split_languages(text: str) -> list[str]:
    """A typed list, such as “German, en” or “de en pt-BR”."""
    languages = []
    for part in filter(None, map(str.strip, _BETWEEN_LANGUAGES.split(text))):
        # A name can have several words, as Swiss German has.
        are_codes = all(len(re.split("[-_]", word)[0]) <= 3 for word in part.split())
        languages += part.split() if are_codes else [part]
    return languages


def add_people(project: Project, given: Sequence[Details], namesakes: bool = False) -> list[Person]:
    """All or none. A name that is there already is more often a list sent twice than a namesake."""
    people = [Person(project=project, **asdict(details.checked())) for details in given]
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        existing = list(project.people.values_list("name", flat=True))
        if len(existing) + len(people) > MOST_PEOPLE:
            raise InputError(f"A project has at most {MOST_PEOPLE:,} raters.")
        if not namesakes:
            _refuse_namesakes([person.name for person in people], existing)
        return Person.objects.bulk_create(people, batch_size=500)


def _refuse_namesakes(names: list[str], existing: list[str]) -> None:
    taken, repeated = set(map(name_key, existing)), []
    for name in names:
        if name_key(name) in taken:
            repeated.append(name)
        taken.add(name_key(name))
    if repeated:
        more = f" and {len(repeated) - 5:,} more" if len(repeated) > 5 else ""
        raise InputError(
            f"The project would have two raters named {'; '.join(repeated[:5])}{more}, so nobody"
            " was added. Leave them out or, if they are different people, allow namesakes.",
            "namesakes",
        )


def matching(people: Iterable[Person], wanted: str = "") -> list[Person]:
    """By name: those with all the wanted words in their name or their languages.

    This is not left to the database, since SQLite knows letter case only in ASCII.
    """
    words, name_of = name_key(wanted).split(), cache(language_name)

    def matches(person: Person) -> bool:
        text = name_key(" ".join([person.name, *person.languages, *map(name_of, person.languages)]))
        return all(word in text for word in words)

    found = filter(matches, people) if words else people
    return sorted(found, key=_alphabetical)


def _alphabetical(person: Person) -> str:
    """With Ö beside O, and 2 before 10."""
    letters = unicodedata.normalize("NFKD", name_key(person.name))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"\d+", lambda number: number[0].zfill(9), plain)


def places_of(person: Person) -> QuerySet[Participant]:
    """The person as a rater in each of their campaigns."""
    places = person.participants.exclude(campaign__state=Campaign.State.DELETING)
    return places.select_related("campaign__testset").order_by("campaign")


@transaction.atomic
def edit_person(person: Person, details: Details) -> None:
    """What changes also goes to their campaigns, except to closed ones, whose results stand."""
    old, new = details_of(person), details.checked()
    changed: dict[str, Any] = {
        name: value for name, value in asdict(new).items() if value != getattr(old, name)
    }
    for name, value in changed.items():
        setattr(person, name, value)
    person.save(update_fields=changed)
    places = places_of(person).exclude(campaign__state=Campaign.State.CLOSED)
    if profile := {name: changed[name] for name in PROFILE if name in changed}:
        places.update(**profile)
    if "name" in changed:
        # Where they go by another name, that was chosen, perhaps as a pseudonym.
        for rater in places.filter(name=old.name):
            if not is_taken(new.name, rater):
                rename(rater, new.name)


def set_retired(person: Person, retired: bool) -> None:
    person.retired = retired
    person.save(update_fields=["retired"])


def revoke_link(person: Person) -> None:
    """It ends the way into their campaigns too, which never gave out another secret."""
    person.revoked = True
    person.save(update_fields=["revoked"])


def renew_link(person: Person) -> None:
    person.revoked, person.token = False, new_secret()
    person.save(update_fields=["revoked", "token"])
