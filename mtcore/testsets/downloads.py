"""A test set in one file, which can be uploaded again or scored elsewhere."""

import json
from collections.abc import Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evalsite.common import pool
from mtcore.files.spreadsheet import CSV_TYPE, XLSX_TYPE, in_chunks, write_csv, write_xlsx
from mtcore.models import TestSet
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.formats.roles import heading_for
from mtcore.testsets.joining import segment_ids
from mtcore.testsets.saving import all_texts

_TYPES = {"csv": CSV_TYPE, "xlsx": XLSX_TYPE, "jsonl": "application/jsonl"}


def attachment(name: str, content_type: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(chunks, content_type=content_type, headers=headers)


def testset_table(testset: TestSet, ending: str) -> StreamingHttpResponse:
    chunks = pool.stream(_write, testset, ending, size=testset.size * testset.outputs.count())
    return attachment(f"{slugify(testset.name) or 'testset'}.{ending}", _TYPES[ending], chunks)


def _write(testset: TestSet, ending: str) -> Iterator[bytes]:
    texts = all_texts(testset)
    if ending == "jsonl":
        return in_chunks(_json_lines(texts))
    columns: dict[str, Sequence[str | None]] = {"segment": _ids(texts.places)}
    headings = {"note": "context"} if testset.notes_shown_since else {}
    for name in ("document", "origlang", "domain", "note", "media"):
        if any(labels := [getattr(place, name) for place in texts.places]):
            columns[headings.get(name, name)] = labels
    columns["source"] = texts.source or []
    for role, translations in (("reference", texts.references), ("output", texts.outputs)):
        for name, column in translations.items():
            columns[heading_for(name, role, column, texts.source or [])] = column
    write = write_csv if ending == "csv" else write_xlsx
    return write(list(columns), zip(*columns.values(), strict=True))


def _ids(places: list[Place]) -> list[str]:
    """The segments' own ids, if those tell them apart with their documents beside them."""
    keys = {(place.document, place.id) for place in places if place.id}
    return [place.id for place in places] if len(keys) == len(places) else segment_ids(places)


def _json_lines(texts: Texts) -> Iterator[str]:
    """A line for each output's segment, under MetricX's keys. It passes the other keys through."""
    ids = _ids(texts.places)
    for system, column in texts.outputs.items():
        for index, source in enumerate(texts.source or []):
            if column[index] is None:
                continue
            references = (reference[index] for reference in texts.references.values())
            record = {
                "system": system,
                "segment": ids[index],
                "document": texts.places[index].document,
                "source": source,
                "hypothesis": column[index],
                "reference": next(filter(None, references), ""),
            }
            yield f"{json.dumps(record)}\n"
