"""Template filters and tags that every page can use."""

from decimal import Decimal
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from evalsite.common.languages import language_name
from evalsite.common.once import FIELD, new_key

register = template.Library()
register.filter("language", language_name)


@register.filter
def figure(value: float | None, digits: int = 2) -> str:
    """A number with a true minus sign, or a dash where it is undefined."""
    if not isinstance(value, int | float):
        return "–"
    return f"{value:z,.{digits}f}".replace("-", "−")


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.filter
def duration(seconds: float | Decimal | None) -> str:
    if not isinstance(seconds, int | float | Decimal):
        return "–"
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


@register.simple_tag(takes_context=True)
def tab(context: template.Context, label: str, view: str, *arguments: Any) -> str:
    url = reverse(view, args=arguments)
    if url == context["request"].path:
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def link_to(context: template.Context, row: Any) -> str:
    """A full address, for a link that is sent to someone."""
    return context["request"].build_absolute_uri(row.get_absolute_url())


@register.simple_tag
def once() -> str:
    """For a form that must not do its work twice. Firefox would restore the key after a reload."""
    return format_html(
        '<input type="hidden" name="{}" value="{}" autocomplete="off">', FIELD, new_key()
    )
