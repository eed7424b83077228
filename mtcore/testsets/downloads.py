"""A test set as one table, which can be uploaded again."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evalsite.common import pool
from mtcore.files.spreadsheet import CSV_TYPE, XLSX_TYPE, write_csv, write_xlsx
from mtcore.models import TestSet
from mtcore.testsets.formats.roles import heading_for
from mtcore.testsets.saving import all_texts

_TYPES = {"csv": CSV_TYPE, "xlsx": XLSX_TYPE}


def attachment(name: str, content_type: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(chunks, content_type=content_type, headers=headers)


def testset_table(testset: TestSet, ending: str) -> StreamingHttpResponse:
    chunks = pool.stream(_write, testset, ending, size=testset.size * testset.outputs.count())
    return attachment(f"{slugify(testset.name) or 'testset'}.{ending}", _TYPES[ending], chunks)


def _write(testset: TestSet, ending: str) -> Iterator[bytes]:
    texts = all_texts(testset)
    columns: dict[str, list[str | None]] = {
        "segment": [place.id or str(number) for number, place in enumerate(texts.places, 1)]
    }
    for name in ("document", "origlang", "domain"):
        if any(labels := [getattr(place, name) for place in texts.places]):
            columns[name] = labels
    columns["source"] = list(texts.source or [])
    for role, translations in (("reference", texts.references), ("output", texts.outputs)):
        columns |= {heading_for(name, role): column for name, column in translations.items()}
    write = write_csv if ending == "csv" else write_xlsx
    return write(list(columns), zip(*columns.values(), strict=True))
