"""Sends a media file so that it can be sought in, cannot run, and keeps no thread waiting.

The server's thread is free as soon as it has handed over a reply that is in one piece, however
slowly that is then read. So a player gets a short range at a time, and asks for the next itself.
"""

import threading
from collections.abc import Iterator
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from werkzeug.http import parse_range_header

from evalsite.common.middleware import refusal
from mtcore.files.limits import MEGABYTE, MOST_PICTURE_BYTES
from mtcore.models import MediaFile

LONGEST_RANGE = 2 * MEGABYTE
_CHUNK_BYTES = 1 << 18
# Only a download of a whole long clip holds a thread. The server has 16.
_downloads = threading.BoundedSemaphore(2)


def send_media(request: HttpRequest, file: MediaFile) -> HttpResponseBase:
    tag = f'"{file.key[:16]}"'
    try:
        response = get_conditional_response(request, etag=tag) or _content(request, file)
    except FileNotFoundError:
        raise Http404("This file has been deleted.") from None
    response["ETag"] = tag
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, no-cache"  # It is kept, but access is checked each time.
    response["Content-Security-Policy"] = (
        "default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'; "
        "frame-ancestors 'none'"
    )
    response["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _content(request: HttpRequest, file: MediaFile) -> HttpResponseBase:
    size = file.path.stat().st_size
    wanted = parse_range_header(request.headers.get("Range"))
    if wanted and wanted.units == "bytes" and len(wanted.ranges) == 1:
        start, stop, _ = slice(*wanted.ranges[0]).indices(size)
        return _part(file, start, min(stop, start + LONGEST_RANGE), size)
    whole = {"Content-Type": file.content_type, "Content-Length": str(size)}
    if request.method == "HEAD":
        return HttpResponse(headers=whole)
    if size <= (MOST_PICTURE_BYTES if file.kind == "image" else LONGEST_RANGE):
        return HttpResponse(file.path.read_bytes(), headers=whole)
    chunks = _download(file.path)
    if next(chunks, None) is not None:
        return StreamingHttpResponse(chunks, headers=whole)
    detail = "Other long files are being downloaded. Try again shortly, or ask for a range."
    response = refusal(request, 503, "The server is busy", detail)
    response["Retry-After"] = "5"
    return response


def _part(file: MediaFile, start: int, stop: int, size: int) -> HttpResponse:
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with file.path.open("rb") as stream:
        stream.seek(start)
        content = stream.read(stop - start)
    headers = {"Content-Range": f"bytes {start}-{stop - 1}/{size}"}
    return HttpResponse(content, file.content_type, status=206, headers=headers)


def _download(path: Path) -> Iterator[bytes]:
    """Yields an empty chunk once it has its turn, and nothing if none is free.

    A generator that has started gives its turn back however the reply ends.
    """
    if not _downloads.acquire(blocking=False):
        return
    try:
        with path.open("rb") as stream:
            yield b""
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk
    finally:
        _downloads.release()
