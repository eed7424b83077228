"""Which segments a campaign rates, and what its raters see beside the outputs."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any

from django.db.models import QuerySet

from campaigns.models import Campaign
from campaigns.models.campaigns import Selection
from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.models import Output, Segment

LONGEST_DOCUMENT = 300
"""Segments on one page. A longer document is cut into parts."""


class Passages:
    def __init__(self, campaign: Campaign, outputs: list[Output]) -> None:
        self._campaign = campaign
        self._settings = campaign.settings
        self._outputs = outputs
        self._segments = list(campaign.rated_testset.segments.all())

    def sample(self) -> list[list[Segment]]:
        """The seeded sample in random order, so that any first part of it is a sample too.

        Each unit of it is one segment or, in document mode, one document. Documents are drawn
        until they hold the number of segments that was asked for.
        """
        eligible = [segment for segment in self._chosen() if self._is_complete(segment)]
        wanted = self._campaign.sample_size or len(eligible)
        if not eligible:
            raise InputError("No segment has a source and all of the chosen translations.")
        if wanted > len(eligible):
            raise InputError(
                f"Only {len(eligible):,} of the {len(self._segments):,} segments can be rated "
                f"with these systems and this choice of segments, not {wanted:,}.",
                "segments",
            )
        units = self._documents(eligible) if self._campaign.by_document else [[s] for s in eligible]
        Random(self._campaign.seed).shuffle(units)
        return units[: bisect_left(list(accumulate(map(len, units))), wanted) + 1]

    def hidden_reference(self) -> Output | None:
        """A reference for control items: one that raters neither rate nor compare with."""
        if self._settings.against == "reference" and self._reference:
            return self._references.exclude(pk=self._reference.pk).first()
        return self._references.first()

    def _documents(self, eligible: list[Segment]) -> list[list[Segment]]:
        if not any(segment.document for segment in eligible):
            raise InputError("This test set does not say where its documents are.", "by_document")
        documents: dict[str | int, list[Segment]] = {}
        for segment in eligible:
            documents.setdefault(segment.document or segment.number, []).append(segment)
        return [
            document[first : first + LONGEST_DOCUMENT]
            for document in documents.values()
            for first in range(0, len(document), LONGEST_DOCUMENT)
        ]

    def _chosen(self) -> list[Segment]:
        selection = Selection.objects.filter(campaign=self._campaign).first()
        if selection is None:
            return self._of_right_origin()
        chosen = [self._segments[number - 1] for number in selection.numbers]
        if not self._campaign.by_document:
            return chosen
        documents, numbers = {s.document for s in chosen} - {""}, set(selection.numbers)
        return [s for s in self._segments if s.document in documents or s.number in numbers]

    def shown(self, segment: Segment) -> dict[str, Any]:
        against = self._settings.against
        text = self._text(segment.number - 1)
        return {
            "source": text if against == "source" else None,
            "reference": text if against == "reference" else None,
            "before": self._neighbour(segment, -1),
            "after": self._neighbour(segment, +1),
        }

    def _of_right_origin(self) -> list[Segment]:
        language = base_language(self._campaign.rated_testset.source_lang)
        known = any(segment.origlang for segment in self._segments)
        if not (known and self._campaign.only_original):
            return self._segments
        original = [s for s in self._segments if base_language(s.origlang) in (language, "")]
        if not original:
            raise InputError("This test set has no source-original segments.", "only_original")
        return original

    def _is_complete(self, segment: Segment) -> bool:
        index = segment.number - 1
        if self._settings.against == "reference" and not self._text(index):
            return False
        return bool(segment.source.strip()) and all(
            output.texts[index] is not None for output in self._outputs
        )

    def _text(self, index: int) -> str | None:
        if self._settings.against == "source":
            return self._segments[index].source
        return self._reference.texts[index] if self._reference else None

    def _neighbour(self, segment: Segment, step: int) -> str | None:
        index = segment.number - 1 + step
        shows_context = self._settings.context and not self._campaign.by_document
        if not shows_context or not 0 <= index < len(self._segments):
            return None
        return self._text(index) if self._segments[index].document == segment.document else None

    @property
    def _references(self) -> QuerySet[Output]:
        """Those that are not themselves being rated, which would give them away."""
        references = self._campaign.rated_testset.outputs.filter(is_reference=True)
        others = references.exclude(pk__in=[output.pk for output in self._outputs])
        return others.order_by("-coverage", "pk")

    @cached_property
    def _reference(self) -> Output | None:
        reference = self._references.first()
        if reference is None and self._settings.against == "reference":
            raise InputError("This needs a reference that is not among the systems.", "against")
        return reference
