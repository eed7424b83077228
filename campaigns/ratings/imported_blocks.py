"""Stores ratings that were collected elsewhere, and reads them back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter

from campaigns.models import Campaign, Participant, RatingBlock, RatingImport
from campaigns.ratings.readers.base import Reading
from campaigns.ratings.table import COLUMNS, Rating
from evalsite.common.transactions import write_step
from mtcore.models import Output, TestSet
from mtcore.testsets.staging import in_steps

_BLOCK_ROWS = 1000
_BLOCK_CHARACTERS = 1_000_000
_BLANK = Rating("", "", "")
_SHOWN_AS_IS = ("system", "repeat")


def store(campaign: Campaign, reading: Reading) -> None:
    """Give a saved campaign these raters and ratings, in short steps."""
    raters = [
        # Revoked, since nobody rates here under these names.
        Participant(campaign=campaign, name=name, done=done, revoked=True)
        for name, done in Counter(rating.rater for rating in reading.ratings).items()
    ]
    for rater in raters:
        if rater.name in reading.excluded:
            rater.excluded, rater.exclusion_reason = True, "Excluded in the imported file."
    in_steps(raters, Participant.objects.bulk_create)
    record = RatingImport.objects.create(
        campaign=campaign,
        files=reading.formats,
        warnings=reading.warnings,
        source_lang=reading.source_lang,
        target_lang=reading.target_lang,
        is_standardised=reading.is_standardised,
        raters=[rater.pk for rater in raters],
    )
    indices = {rater.name: index for index, rater in enumerate(raters)}
    for block in _blocks(reading.ratings):
        content = _packed(block, indices)
        with write_step():
            record.blocks.create(content=content)


def _blocks(ratings: Iterable[Rating]) -> Iterator[list[Rating]]:
    block: list[Rating] = []
    size = 0
    for rating in ratings:
        block.append(rating)
        size += len(rating.source) + len(rating.reference) + len(rating.target)
        if len(block) == _BLOCK_ROWS or size > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _packed(block: list[Rating], raters: dict[str, int]) -> str:
    """A column that has its default value in all of the block's rows is left out."""
    columns = ["segment", "system"]
    for name in COLUMNS[3:]:
        if set(map(attrgetter(name), block)) != {getattr(_BLANK, name)}:
            columns.append(name)
    cells = attrgetter(*columns)
    rows = [(raters[rating.rater], *cells(rating)) for rating in block]
    return _as_json({"columns": ["rater", *columns], "rows": rows})


def _as_json(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


def erase_comments(rater: Participant) -> None:
    record = rater.campaign.imported
    index = record.raters.index(rater.pk)
    with_comments = record.blocks.filter(content__contains='"comment"')
    for pk in list(with_comments.values_list("pk", flat=True)):
        with write_step():
            block = RatingBlock.objects.select_for_update().get(pk=pk)
            content = json.loads(block.content)
            theirs = [row for row in content["rows"] if row[0] == index]
            if theirs and "comment" in content["columns"]:
                for row in theirs:
                    row[content["columns"].index("comment")] = ""
                block.content = _as_json(content)
                block.save()


def imported_ratings(campaign: Campaign) -> Iterator[Rating]:
    """The ratings in the order of their files, one block in memory at a time."""
    ratings = _stored(campaign)
    if campaign.testset is None:
        return ratings
    return with_texts(ratings, campaign.testset, campaign.outputs())


def _stored(campaign: Campaign) -> Iterator[Rating]:
    record = RatingImport.objects.get(campaign=campaign)
    # Names are looked up here, so that erasing a rater's name erases it from their ratings.
    names = dict(campaign.participants.values_list("pk", "name"))
    for pk in list(record.blocks.order_by("pk").values_list("pk", flat=True)):
        block = json.loads(RatingBlock.objects.get(pk=pk).content)
        for row in block["rows"]:
            row[0] = names[record.raters[row[0]]]
            rating = Rating(**dict(zip(block["columns"], row, strict=True)))
            rating.system = record.renamed.get(rating.system, rating.system)
            yield rating


def has_system(campaign: Campaign, name: str) -> bool:
    return any(rating.system == name for rating in _stored(campaign))


def rename_system(record: RatingImport, old: str, new: str) -> None:
    """The blocks stay as they are, since rewriting them would hold the database too long."""
    stored = next((name for name, now in record.renamed.items() if now == old), old)
    record.renamed[stored] = new
    record.save(update_fields=["renamed"])


def with_texts(
    ratings: Iterable[Rating], testset: TestSet, outputs: Iterable[Output]
) -> Iterator[Rating]:
    """Fill in from the test set what the ratings did not bring."""
    segments = list(testset.segments.values_list("source", "document", "origlang", "domain"))
    texts = {output.system.name: output.texts for output in outputs}
    reference = testset.outputs.filter(is_reference=True).first()
    for rating in ratings:
        index = int(rating.segment) - 1
        source, document, origlang, domain = segments[index]
        rating.source = rating.source or source
        rating.document = rating.document or document
        rating.origlang = rating.origlang or origlang
        rating.domain = rating.domain or domain
        if reference and not rating.reference:
            rating.reference = reference.texts[index] or ""
        if rating.kind in _SHOWN_AS_IS and rating.system in texts and not rating.target:
            rating.target = texts[rating.system][index] or ""
        yield rating
