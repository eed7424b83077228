"""Words, also in scripts that are written without spaces, where each character counts as one."""

import regex

_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
_UNSPACED = "[{}]".format("".join(rf"\p{{Script={script}}}" for script in _SCRIPTS))
# \X keeps a letter with its marks. Punctuation stays with the word before it.
_WORD = regex.compile(rf"(?={_UNSPACED})\X\p{{P}}*\s*|(?:(?!{_UNSPACED}|\s)\X)+\s*|\s+")


def pieces(text: str) -> list[str]:
    """Each word with the space after it, so that the pieces join into the text again."""
    return _WORD.findall(text)


def words(text: str) -> list[str]:
    return [word for piece in pieces(text) if (word := piece.strip())]
