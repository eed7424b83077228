"""A campaign's ratings as a download."""

from collections.abc import Iterator

from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from campaigns.models import Campaign
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.writers import writers_for
from campaigns.ratings.writers.base import Export
from evalsite.common import pool
from mtcore.testsets.downloads import attachment
from mtcore.testsets.saving import all_texts


def export_ratings(campaign: Campaign, key: str) -> StreamingHttpResponse:
    writer = writers_for(campaign.protocol).get(key)
    if writer is None:
        raise Http404(f"{campaign.protocol.name} ratings cannot be exported as {key}.")
    size = campaign.planned + (campaign.testset.size if campaign.testset else 0)
    chunks = pool.stream(_write, campaign, key, size=size)
    return attachment(f"{_name(campaign)}-{key}", writer.content_type, chunks)


def _write(campaign: Campaign, key: str) -> Iterator[bytes]:
    testset = campaign.testset
    languages = testset or campaign.imported
    export = Export(
        _name(campaign),
        campaign.protocol,
        lambda: ratings_of(campaign),
        campaign.excluded_raters(),
        languages.source_lang,
        languages.target_lang,
        texts=lambda: all_texts(testset) if testset else None,
    )
    return writers_for(campaign.protocol)[key].write(export)


def _name(campaign: Campaign) -> str:
    return slugify(campaign.name) or "campaign"
