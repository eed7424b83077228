"""Language tags as people type them.

langcodes is imported where it is used, as `python -m mtcore.nmt` needs `base_language` on machines
that do not have it.
"""

from evalsite.common.errors import InputError

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"}


def language_tag(text: str, field: str | None = None) -> str:
    """The BCP 47 tag for `de`, `DEU`, `pt_br` or `German`."""
    import langcodes

    text = text.strip()
    if langcodes.tag_is_valid(text):
        return langcodes.standardize_tag(text)
    try:
        language = langcodes.find(text, language="en")
    except LookupError:
        language = None
    # langcodes also matches by prefix, which would turn a typo into another language.
    if language is None or language.display_name().casefold() != text.casefold():
        raise InputError(f"“{text}” is not a language. Use a code such as de or pt-BR.", field)
    return str(language)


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
