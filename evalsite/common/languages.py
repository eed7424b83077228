"""Language tags as people type them.

langcodes is imported where it is used, as `python -m mtcore.nmt` needs `base_language` on machines
that do not have it.
"""

from collections.abc import Iterator
from contextlib import suppress

from evalsite.common.errors import InputError

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"}


def language_tag(text: str, field: str | None = None) -> str:
    """The BCP 47 tag for `de`, `DEU`, `pt_br`, `German` or `Portuguese (Brazil)`."""
    import langcodes

    text = text.strip()
    if langcodes.tag_is_valid(text):
        return langcodes.standardize_tag(text)
    for tag in _tags_named(text):
        # langcodes also matches by prefix, which would turn a typo into another language.
        if language_name(tag).casefold() == text.casefold():
            return tag
    raise InputError(f"“{text}” is not a language. Use a code such as de or pt-BR.", field)


def _tags_named(text: str) -> Iterator[str]:
    """What an English name may stand for. A country or a script can follow it in brackets."""
    import langcodes

    with suppress(LookupError):
        yield str(langcodes.find(text, language="en"))
    name, _, variety = text.removesuffix(")").partition(" (")
    for kind in ("territory", "script"):
        with suppress(LookupError):
            subtag = getattr(langcodes.find_name(kind, variety, "en"), kind)
            yield f"{langcodes.find(name, language='en')}-{subtag}"


def split_pair(text: str, field: str | None = None) -> list[str]:
    """The two languages of `EN-DE` or `en-ja`, and the one of `pt-br`, `en-DE` or `German`."""
    import langcodes

    first, _, second = text.lower().partition("-")
    is_spelt_as_tag = text == f"{first}-{second.upper()}"
    are_codes = all(
        len(code) in (2, 3) and langcodes.tag_is_valid(code) for code in (first, second)
    )
    if not are_codes or first == second:
        return [text]
    country = f"und-{second.upper()}"
    if not langcodes.tag_is_valid(country):
        return [first, second]
    if is_spelt_as_tag:
        return [text]
    spoken_there = langcodes.get(country).maximize().language
    # No country has the codes UK and CS today, so they are Ukrainian and Czech.
    if spoken_there == second or langcodes.standardize_tag(country) != country:
        return [first, second]
    if spoken_there == first:
        return [text]
    raise InputError(
        f"“{text}” can be a pair or one language. Write {first}>{second} for"
        f" {language_name(first)} and {language_name(second)}, or {first}-{second.upper()} for"
        f" {language_name(f'{first}-{second}')}.",
        field,
    )


def as_usually_named(tag: str) -> str:
    """FLORES and WMT name the standard variety, such as cmn or ekk, where others say zh or et."""
    import langcodes

    return langcodes.standardize_tag(tag, macro=True)


def base_language(tag: str) -> str:
    return tag.replace("_", "-").split("-")[0].lower()


def same_language(one: str, other: str) -> bool:
    return base_language(one) == base_language(other)


def same_script(one: str, other: str) -> bool:
    """The same language in the same script: true of en-US and en-GB, but not of zh-CN and zh-TW."""
    return same_language(one, other) and _script(one) == _script(other)


def _script(tag: str) -> str | None:
    import langcodes

    return langcodes.get(tag).maximize().script if langcodes.tag_is_valid(tag) else None


def are_close(one: str, other: str) -> bool:
    """Whether two files may mean one language, as with no and nb, or ar and arz."""
    import langcodes

    one, other = base_language(one), base_language(other)
    # CLDR puts different languages at least 20 apart, even Czech and Slovak.
    return min(langcodes.tag_distance(one, other), langcodes.tag_distance(other, one)) < 20


def language_name(tag: str, in_language: str = "en") -> str:
    import langcodes

    return langcodes.get(tag).display_name(in_language) if langcodes.tag_is_valid(tag) else tag


def direction(tag: str) -> str:
    return "rtl" if _script(tag) in _RIGHT_TO_LEFT_SCRIPTS else "ltr"
