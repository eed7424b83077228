"""What pretrained models call a language."""

from collections.abc import Container

import langcodes

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language

# NLLB names the standard variety where the usual code is that of a group of languages.
_VARIETIES = {
    "ar": "arb", "az": "azj", "fa": "pes", "lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm",
    "ne": "npi", "no": "nob", "om": "gaz", "or": "ory", "ps": "pbt", "sq": "als", "sw": "swh",
    "uz": "uzn", "yi": "ydd", "fil": "tgl", "zh": "cmn",
}  # fmt: skip


def parse_language(tag: str) -> langcodes.Language:
    if not langcodes.tag_is_valid(tag):
        raise InputError("A pretrained model needs its source and target language, such as en.")
    return langcodes.get(tag)


def language_token(tag: str, vocabulary: Container[str], model: str, field: str) -> str:
    """The model's own token for a language: `__de__`, `deu_Latn` or `>>deu<<`."""
    language, short = parse_language(tag), base_language(tag)
    names = [language.to_alpha3(), *_VARIETIES.get(short, "").split()]
    codes = [f"__{short}__", *(f"{name}_{language.maximize().script}" for name in names)]
    codes += [f">>{name}<<" for name in (short, *names)]
    if code := next((code for code in codes if code in vocabulary), None):
        return code
    raise InputError(f"{model} does not know {language.display_name()}.", field)
