"""Makes a campaign of ratings that were collected elsewhere."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from campaigns.models import Campaign, RatingImport
from campaigns.protocols import protocols
from campaigns.protocols.base import check_analysable
from campaigns.ratings.imported_blocks import store
from campaigns.ratings.readers import read_ratings
from campaigns.ratings.readers.base import Reading
from campaigns.ratings.table import Rating
from campaigns.ratings.testset_matching import Matches, as_testset, attach, has_texts
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.models import TestSet
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import publish_testset, rows_in, rows_of, stage_testset
from mtcore.testsets.staging import publishing, staging

_MOST_RATERS = 20_000


@dataclass(frozen=True)
class Import:
    """What the researcher asks for. Blank values are read from the files, or take defaults."""

    project: Project
    name: str
    files: Sequence[InputFile]
    protocol: str
    testset: TestSet | None = None
    systems: Mapping[str, str] = field(default_factory=dict)
    scale: str = ""
    weights: str = ""
    part: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # Roles, by heading or number.
    save_texts: bool = False  # As a new test set.
    source_lang: str = ""
    target_lang: str = ""

    @property
    def size(self) -> int:
        return rows_in(self.files) + rows_of(self.testset)


def read_import(asked: Import) -> tuple[Reading, Matches]:
    """Everything that `import_ratings` would store."""
    reading = read_ratings(
        asked.files,
        asked.protocol,
        scale=asked.scale,
        weights=asked.weights if protocols()[asked.protocol].weighs_errors else "",
        part=asked.part,
        columns=asked.columns,
        keep_excluded=True,
    )
    raters = {rating.rater for rating in reading.ratings}
    limits.check_count("The import", len(raters), _MOST_RATERS, "raters")
    rated = [rating for rating in reading.ratings if rating.kind == "system"]
    check_analysable(len({r.system for r in rated}), len({r.criterion for r in rated}))
    if asked.testset and asked.testset.project != asked.project:
        raise InputError(f"{asked.testset} belongs to another project.", "testset")
    with reading.explaining():
        matches = attach(reading, asked.testset, asked.systems) if asked.testset else {}
    return reading, matches


def import_ratings(asked: Import) -> Campaign:
    return save_import(asked, *read_import(asked))


def save_import(asked: Import, reading: Reading, matches: Matches) -> Campaign:
    """The campaign, and a new test set if one is asked for, appear together or not at all."""
    with staging() as stage:
        new_testset = None
        if asked.save_texts and not asked.testset:
            new_testset = stage_testset(stage, asked.project, asked.name, _texts(asked, reading))
            matches = attach(reading, new_testset, {})
        campaign = stage.campaigns.create(
            name=asked.name,
            protocol_key=asked.protocol,
            state=Campaign.State.DELETING,  # Until it is published below.
            is_imported=True,
            settings_json=reading.settings.to_json(),
            only_original=False,
            raters_per_item=_raters_per_item(reading.ratings),
            planned=len(reading.ratings),
            launched=timezone.now(),
        )
        store(campaign, reading)
        with publishing(stage, asked.project, asked.testset):
            if new_testset:
                publish_testset(new_testset, asked.project)
            campaign.project = asked.project
            campaign.testset = asked.testset or new_testset
            campaign.state = Campaign.State.CLOSED
            campaign.save()
            matched = {output.pk: str(output) for output in matches.values() if output}
            campaign.add_entries(set(matched))
            # A system may have been renamed while the ratings were stored.
            renamed = {matched[output.pk]: str(output) for output in campaign.outputs()}
            RatingImport.objects.filter(campaign=campaign).update(renamed=renamed)
    return campaign


def _texts(asked: Import, reading: Reading) -> Texts:
    if not has_texts(reading.ratings):
        raise InputError("The files lack source or target texts to save.", "save_texts")
    texts = as_testset(reading.ratings)
    for side in ("source_lang", "target_lang"):
        named = getattr(asked, side)
        setattr(texts, side, language_tag(named, side) if named else getattr(reading, side))
    return texts


def _raters_per_item(ratings: Sequence[Rating]) -> int:
    """The commonest number of raters for one translation."""
    seen = {(r.segment, r.system, r.rater) for r in ratings if r.kind == "system"}
    sizes = Counter(Counter(key[:2] for key in seen).values())
    return max(sizes, key=lambda size: (sizes[size], size), default=1)
