"""A campaign's ratings as a download."""

from collections.abc import Iterator

from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from campaigns.models import Campaign
from campaigns.protocols.own_marks import marks_in
from campaigns.protocols.typology import WEIGHTS
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from campaigns.ratings.table import Subset
from campaigns.ratings.writers import writers_for
from campaigns.ratings.writers.base import Export
from evalsite.common import pool
from mtcore.testsets.downloads import attachment
from mtcore.testsets.saving import all_texts, source_texts


def export_ratings(
    campaign: Campaign, key: str, only: Subset | None = None
) -> StreamingHttpResponse:
    writer = writers_for(campaign.protocol).get(key)
    if writer is None:
        raise Http404(f"{campaign.protocol.name} ratings cannot be exported as {key}.")
    size = campaign.planned + (campaign.testset.size if campaign.testset else 0)
    chunks = pool.stream(_write, campaign, key, only, size=size)
    name = named_for(f"{_name(campaign)}-{key}", only.name if only else "")
    return attachment(name, writer.content_type, chunks)


def _write(campaign: Campaign, key: str, only: Subset | None) -> Iterator[bytes]:
    testset = campaign.testset
    languages = testset or campaign.imported
    export = Export(
        _name(campaign),
        campaign.protocol,
        lambda: (rating for rating in ratings_of(campaign) if not only or rating in only),
        excluded_raters(campaign),
        languages.source_lang,
        languages.target_lang,
        texts=lambda: all_texts(testset) if testset else None,
        places=source_texts(testset).places if testset else (),
        weights=campaign.settings.options.get("weights", WEIGHTS),
        marks=marks_in(campaign.settings.options),
        by_document=campaign.by_document or campaign.is_imported,
    )
    return writers_for(campaign.protocol)[key].write(export)


def named_for(file: str, choice: str) -> str:
    """A download's name says what was chosen: `systems.csv` becomes `systems-domain-news.csv`."""
    stem, dot, ending = file.partition(".")
    words = slugify(choice.replace("=", " "), allow_unicode=True)[:60]
    return f"{stem}-{words}{dot}{ending}" if words else file


def _name(campaign: Campaign) -> str:
    return slugify(campaign.name) or "campaign"
