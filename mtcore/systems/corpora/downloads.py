"""A corpus as files. They are streamed, as a corpus may be larger than memory."""

import json
import math
from collections.abc import Iterator

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.text import slugify

from evalsite.common import pool
from mtcore.models import Corpus
from mtcore.nmt.data.selection import each_of, stored_values
from mtcore.testsets.downloads import attachment

RECORDS = "sentences.jsonl"


def side_names(corpus: Corpus) -> list[str]:
    return ["source.txt.gz", "target.txt.gz"] if corpus.source_lang else ["text.txt.gz"]


def corpus_file(corpus: Corpus, name: str) -> StreamingHttpResponse:
    sides = dict(zip(side_names(corpus), corpus.files.files, strict=True))
    if not corpus.is_ready or name not in (*sides, RECORDS):
        raise Http404("The corpus has no such file.")
    filename = f"{slugify(corpus.name, allow_unicode=True) or 'corpus'}.{name}"
    if name in sides:
        return FileResponse(sides[name].path.open("rb"), as_attachment=True, filename=filename)
    chunks = pool.stream(_records, corpus, size=corpus.lines)
    return attachment(filename, "application/jsonl; charset=utf-8", chunks)


def _records(corpus: Corpus) -> Iterator[bytes]:
    keys = [name.partition(".")[0] for name in side_names(corpus)]
    origins = [
        {"corpus": origin.corpus, "system": origin.system or None, "tag": origin.tag}
        for origin in corpus.origins
    ]
    is_scored = corpus.delta_p_path.exists()
    values = each_of(stored_values(corpus.delta_p_path))
    for texts, origin, line in corpus.sentences():
        record: dict[str, object] = dict(zip(keys, texts, strict=True))
        record |= {**origins[origin], "line": line}
        if is_scored:
            value = next(values)
            record["delta_p"] = None if math.isnan(value) else float(f"{value:.7g}")
        yield json.dumps(record, ensure_ascii=False).encode() + b"\n"
