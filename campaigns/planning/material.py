"""What a plan is made from: which segments are rated, and what raters see beside the outputs."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any

from campaigns.models import Campaign, Goal, Memory, Selection
from campaigns.planning.earlier import Earlier, find_earlier
from campaigns.planning.stretches import even_stretches
from campaigns.planning.terms import glossary_for
from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.metrics.terms.glossary import Glossary
from mtcore.models import MediaFile, Output, Segment, TestSet
from mtcore.testsets.media.storing import media_of


@dataclass
class Material:
    """It reads no rows of the campaign's own, so a draft can be planned before it is stored."""

    campaign: Campaign
    segments: list[Segment]  # All of the test set's.
    translations: list[Output]  # All of the test set's, in the order of their ids.
    chosen: list[int]  # The ids of those to be rated.
    raters: int
    selection: list[int] | None
    goal: Goal | None
    memory: Memory | None
    origins: list[int] = field(default_factory=list)  # The campaigns that it reuses.
    # For a further round of a launched campaign: the outputs that join it, the numbers of its
    # sample's segments, what raters saw beside each of them, and the screens that it has.
    added: list[int] = field(default_factory=list)
    units: list[list[int]] | None = None
    passages: dict[int, dict[str, Any]] = field(default_factory=dict)
    known: Earlier | None = None

    def __post_init__(self) -> None:
        self.outputs = [output for output in self.translations if output.pk in self.chosen]
        # The fullest first. A reference that is being rated is left out, or raters would know it.
        others = [o for o in self.translations if o.is_reference and o.pk not in self.chosen]
        self._references = sorted(others, key=lambda output: -output.coverage)
        # What raters see of each segment. If they compare with nothing, it is only their context.
        self._texts: list[str | None] = [None] * len(self.segments)
        if self.campaign.settings.against == "source":
            self._texts = list(map(self._source_text, self.segments))
        elif self._references:
            self._texts = self._references[0].texts
        elif self.campaign.settings.against == "reference":
            raise InputError("This needs a reference that is not among the systems.", "against")

    @classmethod
    def of(cls, campaign: Campaign) -> "Material":
        return cls(
            campaign,
            *texts_of(campaign.rated_testset),
            list(campaign.entries.values_list("output", flat=True)),
            campaign.places,
            Selection.objects.filter(campaign=campaign).values_list("numbers", flat=True).first(),
            Goal.objects.filter(campaign=campaign).first(),
            Memory.objects.filter(campaign=campaign).first(),
            campaign.origin_ids(),
        )

    @cached_property
    def earlier(self) -> Earlier | None:
        if self.known or not self.origins:
            return self.known
        references = self._texts if self.campaign.settings.against == "reference" else None
        return find_earlier(self.campaign, self.origins, self.segments, self.outputs, references)

    # A launched campaign may plan more screens, which go by the test set as it was at the launch.

    @cached_property
    def media(self) -> dict[int, list[MediaFile]]:
        """By a segment's id."""
        if not any(segment.media for segment in self.segments):
            return {}
        return media_of(self.campaign.rated_testset, at=self.campaign.launched)

    @cached_property
    def shows_notes(self) -> bool:
        since = self.campaign.rated_testset.notes_shown_since
        return since is not None and since <= (self.campaign.launched or since)

    @cached_property
    def glossary(self) -> Glossary | None:
        return glossary_for(self.campaign)

    def _source_text(self, segment: Segment) -> str:
        is_hidden = not self.campaign.settings.transcript and segment.pk in self.media
        return "" if is_hidden else segment.source

    def eligible(self) -> list[Segment]:
        if not (segments := self._complete(self._selected())):
            raise InputError("No segment has a source and all of the chosen translations.")
        return segments

    def sample(self) -> list[list[Segment]]:
        """The seeded sample in random order, so that any first part of it is a sample too.

        Each unit of it is one segment or, in document mode, one stretch of a document. Stretches
        are drawn until they hold the number of segments that was asked for.
        """
        if self.units is not None:
            return [[self.segments[number - 1] for number in unit] for unit in self.units]
        eligible = self.eligible()
        wanted = self.campaign.sample_size or len(eligible)
        if wanted > len(eligible):
            raise InputError(
                f"Only {len(eligible):,} of the {len(self.segments):,} segments can be rated "
                f"with these systems and this choice of segments, not {wanted:,}.",
                "segments",
            )
        units = self._stretches(eligible) if self.campaign.by_document else [[s] for s in eligible]
        Random(self.campaign.seed).shuffle(units)
        if self.campaign.balance_domains:
            units = _domains_in_turn(units)
        return units[: bisect_left(list(accumulate(map(len, units))), wanted) + 1]

    def hidden_reference(self) -> Output | None:
        """A reference for control items: one that raters neither rate nor compare with."""
        unseen = self._references
        if self.campaign.settings.against == "reference":
            unseen = unseen[1:]
        return unseen[0] if unseen else None

    def _stretches(self, eligible: list[Segment]) -> list[list[Segment]]:
        if not any(segment.document for segment in eligible):
            raise InputError("This test set does not say where its documents are.", "by_document")
        documents: dict[str | int, list[Segment]] = {}
        for segment in eligible:
            documents.setdefault(segment.document or segment.number, []).append(segment)
        return [
            document[first:end]
            for document in documents.values()
            for first, end in even_stretches(len(document), self.campaign.longest_stretch)
        ]

    def _selected(self) -> list[Segment]:
        if self.selection is None:
            return self._of_right_origin()
        chosen = [self.segments[number - 1] for number in self.selection]
        if not self.campaign.by_document:
            return chosen
        documents = {segment.document for segment in chosen if segment.document}
        numbers = set(self.selection)
        return [s for s in self.segments if s.document in documents or s.number in numbers]

    def shown(self, segment: Segment) -> dict[str, Any]:
        if segment.number in self.passages:
            return self.passages[segment.number]
        against = self.campaign.settings.against
        text = self._texts[segment.number - 1]
        shown: dict[str, Any] = {
            "source": text if against == "source" else None,
            "reference": text if against == "reference" else None,
            "before": self._neighbour(segment, -1),
            "after": self._neighbour(segment, +1),
        }
        if text and self.glossary and (terms := self.glossary.terms_in(text)):
            shown["terms"] = [vars(term) for term in terms]
        if segment.note and self.shows_notes:
            shown["note"] = segment.note
        if against == "source" and segment.pk in self.media:
            shown["media"] = [{"file": f.pk, "kind": f.kind} for f in self.media[segment.pk]]
        return shown

    def _of_right_origin(self) -> list[Segment]:
        language = base_language(self.campaign.rated_testset.source_lang)
        if not self.campaign.only_original:
            return self.segments
        original = [s for s in self.segments if base_language(s.origlang) in (language, "")]
        if not original:
            raise InputError("This test set has no source-original segments.", "only_original")
        return original

    def _complete(self, segments: list[Segment]) -> list[Segment]:
        segments = [s for s in segments if s.source.strip() or s.pk in self.media]
        if self.campaign.settings.against == "reference":
            segments = [segment for segment in segments if self._texts[segment.number - 1]]
        for output in self.outputs:
            if None in output.texts:
                segments = [s for s in segments if output.texts[s.number - 1] is not None]
        return segments

    def _neighbour(self, segment: Segment, step: int) -> str | None:
        index = segment.number - 1 + step
        shows_context = self.campaign.settings.context and not self.campaign.by_document
        if not shows_context or not 0 <= index < len(self.segments):
            return None
        belongs_to_a_text = segment.document or self.campaign.rated_testset.is_running_text
        if not belongs_to_a_text or self.segments[index].document != segment.document:
            return None
        return self._texts[index] or None


def _domains_in_turn(units: list[list[Segment]]) -> list[list[Segment]]:
    """The next unit always comes from the domain that has given the fewest segments so far."""
    if not any(unit[0].domain for unit in units):
        raise InputError("These segments do not say what their domains are.", "balance_domains")
    given: Counter[str] = Counter()
    turns = []
    for unit in units:
        turns.append(given[unit[0].domain])
        given[unit[0].domain] += len(unit)
    return [units[index] for index in sorted(range(len(units)), key=turns.__getitem__)]


def texts_of(testset: TestSet) -> tuple[list[Segment], list[Output]]:
    return list(testset.segments.all()), list(testset.listed_outputs())
