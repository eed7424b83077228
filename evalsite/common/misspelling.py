"""Telling users what they may have meant by a name that is not known."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from evalsite.common.errors import InputError

_LONGEST = 100


def hint(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(word[:_LONGEST], names, 1, 0.7):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(names[:50])}." if names else ""


def refuse_unknown(
    given: Iterable[str], known: Collection[str], within: str = "", kind: str = "key"
) -> None:
    """`within` names the object that holds these keys, where that is not the whole request."""
    for key in given:
        if key not in known:
            name = ".".join(filter(None, [within, key[:_LONGEST]]))
            advice = hint(key, known) or "None is taken here."
            raise InputError(f"There is no {kind} “{name}”. {advice}", name)
