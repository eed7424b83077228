"""Finds every route, and working addresses for it, with next to no knowledge of any one route."""

import html
import re
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile, is_zipfile

from django.db import connection, transaction
from django.urls import Resolver404, get_resolver, resolve
from drf_spectacular.generators import SchemaGenerator

from tests.builders import upload

_PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
_OWNERS = ("project", "corpora")  # Optional fields that say whose the new row will be.
_LINK = re.compile(r'(?:href|src|action|hx-get|hx-post)="([^"#]+)')
_WRITE = re.compile(
    r'\s*(?:INSERT (?:OR IGNORE )?INTO|UPDATE|DELETE FROM) "?(?!django_|axes_)\b(\w+)'
)
IDS = range(1, 7)


def all_routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            all_routes(pattern.url_patterns, route) if hasattr(pattern, "app_name") else [route]
        )


def route_of(address):
    try:
        return resolve(urlsplit(address).path).route
    except Resolver404:
        return None


def parameters(route):
    return {name for _, name in _PARAMETER.findall(route)}


def filled(route, number, word="0" * 32):
    return "/" + _PARAMETER.sub(lambda found: str(number) if found[1] == "int" else word, route)


def methods(address):
    view = resolve(urlsplit(address).path).func
    every = ("get", "post", "put", "patch", "delete")
    return [m for m in every if hasattr(view.cls, m)] if hasattr(view, "cls") else ["get", "post"]


def links(address, text):
    """A page's own links give the file names and queries that nobody could guess."""
    found = (urljoin(address, html.unescape(link)) for link in _LINK.findall(text))
    local = [link for link in found if link.startswith("/")]
    return [each for link in local for each in (link, f"/api/v1{link}") if route_of(each)]


@dataclass
class Reply:
    status: int
    text: str  # The headers and the body.
    written: set[str]  # Tables.

    @property
    def refused(self):
        to_sign_in = self.status == 302 and "Location: /login/?next=" in self.text
        return to_sign_in or self.status in (401, 403, 404, 405)


def send(client, method, address, body=None):
    """One request, whose changes are noted and then undone."""
    is_get, options = method == "get", {}
    if not is_get and address.startswith("/api/"):
        kind, body = _api_body(route_of(address), method)
        options = {"format": kind}
    elif not is_get:
        body = body or {"x": 1}
    cookies = deepcopy(client.cookies)
    with _undone() as written:
        response = getattr(client, method)(address, body, **options)
        content = _unpacked(b"".join(response)).decode(errors="replace")
    client.cookies = cookies
    headers = "".join(f"{name}: {value}\n" for name, value in response.items())
    return Reply(response.status_code, headers + content, written)


def _unpacked(content):
    """A workbook or another archive could hide a leak."""
    if not is_zipfile(BytesIO(content)):
        return content
    with ZipFile(BytesIO(content)) as archive:  # A workbook's properties hold the time.
        names = [name for name in archive.namelist() if not name.startswith("docProps/")]
        return b"".join(name.encode() + archive.read(name) for name in names)


@contextmanager
def _undone():
    def note(execute, sql, *arguments):
        written.update(found[1] for found in [_WRITE.match(sql)] if found)
        return execute(sql, *arguments)

    written = set()
    with transaction.atomic(), connection.execute_wrapper(note):
        yield written
        transaction.set_rollback(True)


@cache
def description():
    return SchemaGenerator().get_schema(public=True)


def _api_body(route, method):
    """A body that fits the OpenAPI description, in which every id is 1."""
    shapes = {re.sub(r"{\w+}", "0", path): each for path, each in description()["paths"].items()}
    content = shapes.get(filled(route, 0, "0"), {}).get(method, {}).get("requestBody", {})
    for kind in ("multipart/form-data", "application/json"):
        if schema := content.get("content", {}).get(kind):
            has_json = "application/json" in content["content"]
            body = _example(schema["schema"])
            if kind == "application/json" or not has_json or "SimpleUploadedFile" in repr(body):
                return "json" if kind == "application/json" else "multipart", body
    return "json", {}


def _example(schema, name=""):
    if nested := schema.get("allOf") or schema.get("oneOf"):
        return _example(nested[0], name)
    if "$ref" in schema:
        return _example(description()["components"]["schemas"][schema["$ref"].split("/")[-1]])
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("format") == "binary":
        return upload("file.txt", "text")
    if schema.get("type") == "array":
        return [_example(schema["items"])]
    if schema.get("type") == "object":
        fields, wanted = schema.get("properties", {}), [*schema.get("required", []), *_OWNERS]
        return {key: _example(field, key) for key, field in fields.items() if key in wanted}
    return "de" if schema.get("type") == "string" else 1
