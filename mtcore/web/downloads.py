"""Serves a page's tables and charts as files."""

from collections.abc import Iterable

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from evalsite.common import pool
from mtcore.display.sections import Part, render_part

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
}


def download(request: HttpRequest, parts: Iterable[Part], name: str) -> HttpResponse:
    """`name` is a part's key and a format, like `systems.csv`. `?dark` asks for a dark chart."""
    content = pool.run(render_part, list(parts), name, "dark" in request.GET, size=0)
    return file_response(content, name)


def file_response(content: bytes | None, name: str) -> HttpResponse:
    if content is None:
        raise Http404("There is no such table or chart.")
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        # An SVG is styled inline, which the site's own policy forbids.
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    }
    return HttpResponse(content, content_type=_TYPES[name.rpartition(".")[2]], headers=headers)
