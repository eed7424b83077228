"""Which screens a campaign need not have rated, since an earlier one has them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from campaigns.models import Campaign, Reuse
from campaigns.protocols.base import Protocol
from campaigns.protocols.screen_settings import ScreenSettings
from campaigns.ratings.judgements import own_ratings
from campaigns.ratings.reuse import matching_screens
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError
from evalsite.common.languages import same_script
from mtcore.models import Output, Segment, TestSet

MOST_ORIGINS = 100


@dataclass
class Earlier:
    """The screens that are rated already, or planned in an earlier round of the same campaign."""

    reuses: list[Reuse] = field(default_factory=list)  # Unsaved, if the campaign is a draft.
    # By a segment's number, then by a screen's texts: who has rated it, or has a seat for it.
    screens: dict[int, dict[frozenset[str], set[object]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(set))
    )

    def raters_of(self, number: int, texts: Collection[str]) -> int:
        """How many have seen these texts of a segment on one screen."""
        screens = self.screens.get(number, {})
        return len(set().union(*(who for shown, who in screens.items() if shown >= set(texts))))

    def add(self, reuse: Reuse, ratings: Iterable[Rating], outputs: Sequence[Output]) -> None:
        """Note the screens that count. The reuse is kept only if it has any."""
        origin, is_used = reuse.origin, False
        excluded = set(origin.participants.filter(excluded=True).values_list("name", flat=True))
        counting = (rating for rating in ratings if rating.rater not in excluded)
        together = origin.protocol.shows_several(reuse.campaign.settings)
        for screen in matching_screens(counting, dict(reuse.segments), outputs, together=together):
            texts = frozenset(rating.target for rating in screen)
            self.screens[int(screen[0].segment)][texts].add((origin.pk, screen[0].rater))
            is_used = True
        if is_used:
            self.reuses.append(reuse)


def find_earlier(
    campaign: Campaign,
    origins: Collection[int],
    segments: Sequence[Segment],
    outputs: Sequence[Output],
    references: Sequence[str | None] | None,
) -> Earlier:
    """`references` are given where raters compare with them, and must then be the same too."""
    earlier = Earlier()
    own = _by_source((s.number, s.source, s.media) for s in segments)
    for origin in with_their_origins(origins):
        theirs = _by_source(origin.rated_testset.segments.values_list("number", "source", "media"))
        numbers = {number: own[source] for source, number in theirs.items() if source in own}
        ratings = [rating for rating in own_ratings(origin) if rating.segment in numbers]
        if references is not None:
            seen = {int(rating.segment): rating.reference for rating in ratings}
            numbers = {
                old: new for old, new in numbers.items() if seen.get(old) == references[new - 1]
            }
        reuse = Reuse(campaign=campaign, origin=origin, segments=list(numbers.items()))
        earlier.add(reuse, ratings, outputs)
    return earlier


def _by_source(segments: Iterable[tuple[int, str, str]]) -> dict[tuple[str, int], int]:
    """A source that recurs is matched in order, so that no rating counts for two segments."""
    seen: Counter[str] = Counter()
    numbers = {}
    for number, text, media in segments:
        source = text if text.strip() else media
        seen[source] += 1
        numbers[source, seen[source]] = number
    return numbers


def with_their_origins(origins: Collection[int]) -> QuerySet[Campaign]:
    """A launched campaign lists all that it draws on, so one step back reaches every rating."""
    further = Reuse.objects.filter(campaign__in=origins).values_list("origin", flat=True)
    return Campaign.objects.filter(pk__in=[*origins, *further]).order_by("launched", "pk")


def reusable(testset: TestSet, protocol: Protocol) -> list[Campaign]:
    """The campaigns that one on this test set could reuse with the right settings, newest first."""
    if protocol.edits_text:
        return []
    launched = testset.project.campaigns.filter(protocol_key=protocol.key, launched__isnull=False)
    campaigns = launched.select_related("testset", "imported").order_by("-pk")
    return [campaign for campaign in campaigns if not _unfit(campaign, testset)][:MOST_ORIGINS]


def check_origins(
    origins: Collection[int], testset: TestSet, protocol: Protocol, settings: ScreenSettings
) -> None:
    if protocol.edits_text:
        raise InputError("Post-editing measures time, which cannot be reused.", "reuse")
    if len(origins) > MOST_ORIGINS:
        raise InputError(f"At most {MOST_ORIGINS} campaigns can be reused.", "reuse")
    known = testset.project.campaigns.select_related("testset").in_bulk()
    for pk in origins:
        if pk not in known:
            raise InputError(f"This project has no campaign with the id {pk}.", "reuse")
        if cause := why_not_reusable(known[pk], testset, protocol, settings):
            raise InputError(f"“{known[pk]}” cannot be reused: {cause}.", "reuse")


def why_not_reusable(
    origin: Campaign, testset: TestSet, protocol: Protocol, settings: ScreenSettings
) -> str:
    """Empty if a score of the origin's means what one of the new campaign's would."""
    if origin.protocol_key != protocol.key:
        return f"its protocol is {origin.protocol.name}"
    theirs = origin.settings
    if (theirs.scale.low, theirs.scale.high) != (settings.scale.low, settings.scale.high):
        return f"its scale is {theirs.scale}, not {settings.scale}"
    if theirs.against != settings.against:
        return f"its raters compared with: {theirs.against}"
    if theirs.transcript != settings.transcript:
        return f"its raters {'saw' if theirs.transcript else 'did not see'} the transcripts"
    if protocol.is_contrastive(theirs) != protocol.is_contrastive(settings):
        shown = "several translations" if protocol.is_contrastive(theirs) else "one translation"
        return f"its raters saw {shown} at a time, and a score depends on what stands beside it"
    for option in protocol.scoring_options:
        # An option that older settings or an import lack is the same as an empty one.
        if (theirs.options.get(option) or None) != (settings.options.get(option) or None):
            return f"it has other {option}"
    return _unfit(origin, testset)


def _unfit(origin: Campaign, testset: TestSet) -> str:
    if origin.state == Campaign.State.DRAFT:
        return "it has not been launched"
    if origin.is_simulated:
        return "its ratings are simulated"
    if not (theirs := origin.testset):
        return "it has no test set, so its texts are not known"
    if origin.is_imported and origin.imported.is_standardised:
        return "its scores are z-scores"
    sides = ((theirs.source_lang, testset.source_lang), (theirs.target_lang, testset.target_lang))
    return "" if all(same_script(*side) for side in sides) else "it is in other languages"
