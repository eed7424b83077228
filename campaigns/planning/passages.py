"""Which segments a campaign rates, and what its raters see beside the outputs."""

from bisect import bisect_left
from itertools import accumulate
from random import Random
from typing import Any

from campaigns.models import Campaign
from campaigns.planning.material import Material
from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.models import Output, Segment

LONGEST_DOCUMENT = 300
"""Segments on one page. A longer document is cut into parts."""


class Passages:
    def __init__(self, campaign: Campaign, material: Material) -> None:
        self._campaign, self._material = campaign, material
        self._settings, self._segments = campaign.settings, material.segments
        self._references = material.references
        # What raters see of each segment. If they compare with nothing, it is only their context.
        self._texts: list[str | None] = [None] * len(self._segments)
        if self._settings.against == "source":
            self._texts = [segment.source for segment in self._segments]
        elif self._references:
            self._texts = self._references[0].texts
        elif self._settings.against == "reference":
            raise InputError("This needs a reference that is not among the systems.", "against")

    def sample(self) -> list[list[Segment]]:
        """The seeded sample in random order, so that any first part of it is a sample too.

        Each unit of it is one segment or, in document mode, one document. Documents are drawn
        until they hold the number of segments that was asked for.
        """
        eligible = self._complete(self._chosen())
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
        unseen = self._references[1:] if self._settings.against == "reference" else self._references
        return unseen[0] if unseen else None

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
        selection = self._material.selection
        if selection is None:
            return self._of_right_origin()
        chosen = [self._segments[number - 1] for number in selection]
        if not self._campaign.by_document:
            return chosen
        documents, numbers = {s.document for s in chosen} - {""}, set(selection)
        return [s for s in self._segments if s.document in documents or s.number in numbers]

    def shown(self, segment: Segment) -> dict[str, Any]:
        against = self._settings.against
        text = self._texts[segment.number - 1]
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

    def _complete(self, segments: list[Segment]) -> list[Segment]:
        segments = [segment for segment in segments if segment.source.strip()]
        if self._settings.against == "reference":
            segments = [segment for segment in segments if self._texts[segment.number - 1]]
        for output in self._material.outputs:
            if None in output.texts:
                segments = [s for s in segments if output.texts[s.number - 1] is not None]
        return segments

    def _neighbour(self, segment: Segment, step: int) -> str | None:
        index = segment.number - 1 + step
        shows_context = self._settings.context and not self._campaign.by_document
        if not shows_context or not 0 <= index < len(self._segments):
            return None
        return self._texts[index] if self._segments[index].document == segment.document else None
