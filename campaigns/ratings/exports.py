"""A campaign's ratings as a download."""

from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from campaigns.models import Campaign
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.writers import writers_for
from campaigns.ratings.writers.base import Export
from mtcore.testsets.downloads import attachment
from mtcore.testsets.saving import all_texts


def export_ratings(campaign: Campaign, key: str) -> StreamingHttpResponse:
    writer = writers_for(campaign.protocol_key).get(key)
    if writer is None:
        raise Http404(f"{campaign.protocol.name} ratings cannot be exported as {key}.")
    testset = campaign.testset
    export = Export(
        slugify(campaign.name) or "campaign",
        campaign.protocol_key,
        lambda: ratings_of(campaign),
        campaign.excluded_raters(),
        *_languages(campaign),
        texts=lambda: all_texts(testset) if testset else None,
    )
    return attachment(f"{export.name}-{key}", writer.content_type, writer.write(export))


def _languages(campaign: Campaign) -> tuple[str, str]:
    holder = campaign.testset or campaign.imported
    return holder.source_lang, holder.target_lang
