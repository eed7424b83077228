"""The glossary that a campaign's raters see."""

from dataclasses import asdict

from campaigns.models import Campaign, LaunchGlossary
from mtcore.metrics.terms.glossary import Glossary
from mtcore.testsets.glossaries.stored import glossary_from, glossary_of, has_glossary
from mtcore.testsets.staging import encoded


def glossary_for(campaign: Campaign) -> Glossary | None:
    """Screens that a goal or an added system plans later have the terms of the launch."""
    # A recipe is checked before its test set is stored.
    if campaign.settings.against != "source" or campaign.rated_testset.pk is None:
        return None
    if not campaign.launched:
        return glossary_of(campaign.rated_testset)
    kept = LaunchGlossary.objects.filter(campaign=campaign).first()
    return glossary_from(kept.terms, campaign.rated_testset) if kept else None


def has_terms(campaign: Campaign) -> bool:
    if not campaign.launched:
        return has_glossary(campaign.rated_testset)
    return LaunchGlossary.objects.filter(campaign=campaign).exists()


def to_keep(campaign: Campaign, glossary: Glossary | None) -> LaunchGlossary | None:
    """Unsaved, as encoding it takes too long for a transaction."""
    if not glossary:
        return None
    return LaunchGlossary(campaign=campaign, terms=encoded(list(map(asdict, glossary.terms))))
