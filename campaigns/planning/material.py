"""What a plan is made from, beside the campaign's own row. None of it need be stored yet."""

from dataclasses import dataclass

from campaigns.models import Campaign, Goal
from campaigns.models.campaigns import Memory, Selection
from mtcore.models import Output, Segment, TestSet


@dataclass(frozen=True)
class Material:
    segments: list[Segment]  # All of the test set's.
    translations: list[Output]  # Likewise, in the order of their ids.
    chosen: list[int]  # The ids of those to be rated.
    raters: int
    selection: list[int] | None
    goal: Goal | None
    memory: Memory | None

    @classmethod
    def of(cls, campaign: Campaign) -> "Material":
        return cls(
            *texts_of(campaign.rated_testset),
            list(campaign.entries.values_list("output", flat=True)),
            campaign.places,
            Selection.objects.filter(campaign=campaign).values_list("numbers", flat=True).first(),
            Goal.objects.filter(campaign=campaign).first(),
            Memory.objects.filter(campaign=campaign).first(),
        )

    @property
    def outputs(self) -> list[Output]:
        return [output for output in self.translations if output.pk in self.chosen]

    @property
    def references(self) -> list[Output]:
        """The fullest first. Not those that are being rated, which would give them away."""
        others = [o for o in self.translations if o.is_reference and o.pk not in self.chosen]
        return sorted(others, key=lambda output: -output.coverage)


def texts_of(testset: TestSet) -> tuple[list[Segment], list[Output]]:
    return list(testset.segments.all()), list(testset.listed_outputs())
