"""How each family of models is told its languages. A direction that a model lacks is refused."""

import re
from dataclasses import dataclass
from typing import Any

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name
from mtcore.nmt.folder import Description
from mtcore.nmt.pretrained.language_codes import choose_code, covers

# Every T5 of Google's that translates names these, so they stand for a folder without a record.
_T5_PROMPTS = [
    ["en", code, f"translate English to {name}:"]
    for code, name in (("de", "German"), ("fr", "French"), ("ro", "Romanian"))
]
_M2M_TOKEN = r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})"
_MARIAN_TOKEN = r">>(\w+)<<"
_UNNAMED = "This model needs its source and target language, such as en and de."


@dataclass(frozen=True)
class Direction:
    prompt: str = ""  # Text before each source.
    source_code: str = ""  # For M2M-100's and NLLB's tokenizers.
    target_token: str = ""  # With which their decoders start.


def direction_for(
    about: Description, tokenizer: Any, source_lang: str, target_lang: str, prompt: str
) -> Direction:
    """A prompt of the user's own takes the place of T5's, or of Marian's language token."""
    name = about["origin"]
    if about["family"] == "t5":
        return Direction(prompt or _t5_prompt(about, source_lang, target_lang))
    if about["family"] == "m2m_100":
        tokens = _tokens(tokenizer, _M2M_TOKEN)
        source = _chosen(source_lang, tokens, name, "source_lang")
        return Direction(prompt, source, tokens[_chosen(target_lang, tokens, name, "target_lang")])
    _check_marian(tokenizer.source_lang, source_lang, name, "source_lang")
    if not (tokens := _tokens(tokenizer, _MARIAN_TOKEN)):
        _check_marian(tokenizer.target_lang, target_lang, name, "target_lang")
    elif not prompt:
        prompt = tokens[_chosen(target_lang, tokens, name, "target_lang")]
    return Direction(prompt)


def t5_prompts(config: Any) -> list[list[str]]:
    """The source, the target and the prompt of each translation task in a T5's configuration."""
    tasks = getattr(config, "task_specific_params", None) or {}
    return [
        [*named.groups(), task["prefix"].strip()]
        for key, task in tasks.items()
        if (named := re.fullmatch(r"translation_(\w+)_to_(\w+)", key)) and "prefix" in task
    ]


def _t5_prompt(about: Description, source_lang: str, target_lang: str) -> str:
    if not (source_lang and target_lang):
        raise InputError(_UNNAMED)
    known = about.get("prompts", _T5_PROMPTS)
    for source, target, prompt in known:
        is_read = choose_code(source_lang, [source], is_written=False)
        if is_read and choose_code(target_lang, [target], is_written=True):
            return prompt
    ways = ", ".join(f"{language_name(a)} to {language_name(b)}" for a, b, _ in known)
    wanted = f"{language_name(source_lang)} to {language_name(target_lang)}"
    lack = f"translates {ways}, not {wanted}" if known else "names no direction that it translates"
    advice = "If you know that it can, try again with the prompt that it expects."
    raise InputError(f"{about['origin']} {lack}. {advice}", "target_lang")


def _tokens(tokenizer: Any, pattern: str) -> dict[str, str]:
    """The vocabulary's language tokens, by the code in each."""
    found = filter(None, map(re.compile(pattern).fullmatch, tokenizer.get_vocab()))
    return {match[match.lastindex or 0]: match[0] for match in found}


def _chosen(tag: str, tokens: dict[str, str], model: str, field: str) -> str:
    if not tag:
        raise InputError(_UNNAMED)
    if code := choose_code(tag, tokens, is_written=field == "target_lang"):
        return code
    message = f"{model} does not know {language_name(tag)}."
    if near := choose_code(tag.split("-")[0], tokens, is_written=False):
        message += f" Its nearest code is {near}."
    raise InputError(message, field)


def _check_marian(declared: str | None, tag: str, model: str, field: str) -> None:
    """Its tokenizer names the languages of each side, joined by plus signs, or their family."""
    if not (declared and tag):
        return
    codes, is_written = declared.split("+"), field == "target_lang"
    if not any(covers(code, tag, is_written=is_written) for code in codes):
        own = ", ".join(language_name(code) for code in codes)
        way = "into" if is_written else "from"
        raise InputError(f"{model} translates {way} {own}, not {language_name(tag)}.", field)
