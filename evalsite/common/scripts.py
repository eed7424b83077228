"""Words, also in scripts that are written without spaces, where each character counts as one."""

import regex

from evalsite.common.languages import base_language

# Each script without spaces, and the languages that CLDR says are usually written in it. They are
# listed so that training needs no langcodes, and a test holds the list to that library's.
WITHOUT_SPACES = {
    "Han": ("zh", "cmn", "gan", "hak", "hsn", "lzh", "nan", "wuu", "yue"),
    "Hiragana": ("ja",),
    "Katakana": ("ryu",),
    "Thai": ("th", "kdt", "kxm", "lcp", "lwl", "sou", "tts"),
    "Lao": ("lo", "kjg"),
    "Khmer": ("km",),
    "Myanmar": ("my", "kht", "mnw", "shn"),
    "Tibetan": ("bo", "adp", "dz", "tsj"),
}
UNSPACED = "[{}]".format("".join(rf"\p{{Script={script}}}" for script in WITHOUT_SPACES))
"""A pattern for one character of those scripts."""
# \X keeps a letter with its marks. Punctuation stays with the word before it.
_WORD = regex.compile(rf"(?={UNSPACED})\X\p{{P}}*\s*|(?:(?!{UNSPACED}|\s)\X)+\s*|\s+")


def has_spaces(tag: str) -> bool:
    return all(base_language(tag) not in languages for languages in WITHOUT_SPACES.values())


def pieces(text: str) -> list[str]:
    """Each word with the space after it, so that the pieces join into the text again."""
    return _WORD.findall(text)


def words(text: str) -> list[str]:
    return [word for piece in pieces(text) if (word := piece.strip())]
