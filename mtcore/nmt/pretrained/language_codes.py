"""Which of a model's own codes stands for a language: `de`, `deu_Latn`, `cmn_Hant` or `pob`."""

from collections.abc import Iterable

import langcodes

from evalsite.common.languages import are_close

# The models' codes that langcodes reads otherwise, or not as the usual variety of a language.
_USUAL = {"pob": "pt-BR", "ns": "nso", "nb": "no", "nob": "no", "fuv": "ff", "pbt": "ps"}
_USUAL |= {"quy": "qu"}
_HANGUL = {"Hang": "Kore"}  # CLDR's name for Korean writing includes Han characters.


def choose_code(tag: str, codes: Iterable[str], *, is_written: bool) -> str | None:
    """The closest code that is not plainly for another script or country.

    A model is taken to read any script of a language whose code names none, but to write only
    the usual one.
    """
    wanted = _parsed(tag)
    if not wanted:
        return None
    names_script = bool(wanted.script) or _script(wanted) != _script(_bare(wanted))
    ranks = {}
    for code in codes:
        own = _parsed(code)
        if not own or own.language != wanted.language:
            continue
        other_script = _script(own) != _script(wanted)
        if other_script and names_script and (is_written or own.script):
            continue
        if is_written and wanted.territory and own.territory not in (None, wanted.territory):
            continue
        other_country = own.territory != wanted.territory, bool(own.territory)
        ranks[code] = (other_script, *other_country, _alpha3(code) != _alpha3(tag), code)
    return min(ranks, key=ranks.__getitem__, default=None)


def covers(code: str, tag: str, *, is_written: bool) -> bool:
    """Whether a Marian model's source or target, which may be a family, can mean this language."""
    own = _parsed(code)
    if not own or own.language_name().endswith("languages"):
        return True
    wanted = _parsed(tag)
    if is_written:
        return bool(wanted and wanted.language == own.language)
    return are_close(tag, str(own))


def _parsed(code: str) -> langcodes.Language | None:
    language, *rest = code.replace("_", "-").split("-")
    tag = "-".join([_USUAL.get(language, language), *rest])
    if not langcodes.tag_is_valid(tag):
        return None
    return langcodes.get(tag).prefer_macrolanguage()


def _bare(language: langcodes.Language) -> langcodes.Language:
    return langcodes.Language.make(language.language)


def _script(language: langcodes.Language) -> str:
    script = language.maximize().script or ""
    return _HANGUL.get(script, script)


def _alpha3(code: str) -> str:
    """Tells apart what langcodes takes for one language, such as Twi and Akan."""
    language = code.replace("_", "-").split("-")[0]
    if len(language) == 2 and langcodes.tag_is_valid(language):
        return langcodes.get(language, normalize=False).to_alpha3()
    return language
