"""Refuses a request with a key that its route does not declare.

The keys are those of the route's `extend_schema`, so the OpenAPI description and this check cannot
differ. A route that declares nothing takes nothing.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

from django.http import QueryDict
from drf_spectacular.plumbing import force_instance
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.settings import api_settings

from evalsite.common.misspelling import refuse_unknown

Keys: TypeAlias = "Mapping[str, Keys] | None"
"""Each key with those inside its value. `None` is an object that the route itself has to check."""

_INDEX = re.compile(r"\[\d+\]\.?")


class KnownKeysOnly(BasePermission):
    """As a permission it stands before every route, and after the check of the token.

    Where the keys of a POST depend on who asks, the view's method `body_keys` returns them.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        method = str(request.method).lower()
        if not hasattr(view, method):
            return True  # It gets 405.
        parameters, keys = _declared(view.__class__, "get" if method == "head" else method)
        refuse_unknown(request.query_params, parameters, kind="query parameter")
        if method == "post" and hasattr(view, "body_keys"):
            keys = dict.fromkeys(view.body_keys())
        elif keys == {}:  # Some clients send `{}` to every route, also beside an upload's.
            request.parsers = [parser() for parser in api_settings.DEFAULT_PARSER_CLASSES]
        if isinstance(request.data, QueryDict):
            for name in request.data:
                _check(_nested(name), keys)
        else:
            _check(request.data, keys)
        return True


def _keys_of(field: Any) -> Keys:
    """Of a serializer or one of its fields."""
    if isinstance(field, serializers.ListField | serializers.ListSerializer):
        return _keys_of(field.child)
    if isinstance(field, serializers.Serializer):
        return {name: _keys_of(each) for name, each in field.fields.items() if not each.read_only}
    return None if isinstance(field, serializers.DictField | serializers.JSONField) else {}


@cache
def _declared(view: Any, method: str) -> tuple[list[str], Keys]:
    """The names of the query's parameters, and the body's keys."""
    schema_class = getattr(getattr(view, method), "kwargs", {}).get("schema")
    if schema_class is None:
        return [], {}
    schema = schema_class()
    schema.view, schema.method = view(request=None, kwargs={}), method.upper()
    names: list[str] = []
    for parameter in schema.get_override_parameters():
        if not isinstance(parameter, OpenApiParameter):
            names += force_instance(parameter).fields  # A serializer for the whole query.
        elif parameter.location == OpenApiParameter.QUERY:
            names.append(parameter.name)
    body = schema.get_request_serializer() if method in ("post", "put", "patch") else None
    return names, _keys_of(force_instance(body))


def _check(value: Any, keys: Keys, within: str = "") -> None:
    if keys is None:
        return
    if isinstance(value, list):
        for item in value:
            _check(item, keys, within)
    elif isinstance(value, dict):
        refuse_unknown(value, keys, within)
        for name, inner in value.items():
            _check(inner, keys[name], f"{within}.{name}" if within else name)


def _nested(name: str) -> dict[str, Any]:
    """The objects that a form's field stands for, such as `goal.kind` or `uses[0]corpus`."""
    nested: dict[str, Any] = {}
    for step in reversed(_INDEX.sub(".", name).removesuffix(".").split(".")):
        nested = {step: nested}
    return nested
