"""Translating a paragraph sentence by sentence.

A model that was trained on sentences stops after one or two, and drops the rest without a sign.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex

from evalsite.common.languages import base_language
from evalsite.common.scripts import WITHOUT_SPACES
from mtcore.nmt import require_extra
from mtcore.nmt.results import AttentionMap, Score, TooLong, Translation, Translator
from mtcore.nmt.settings import Decoding

_LONGEST_QUOTATION = 200  # Characters. A shorter one stays whole, even with several sentences.
_QUOTES_AND_BRACKETS = re.compile(r"""["'“”„‘’‚«»‹›()\[\]「」『』（）]""")
_UNSPACED_SENTENCES = (*WITHOUT_SPACES["Han"], "ja")  # Thai, for one, does put a space there.
_EMOJI = r"[\s\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f]*"
_EMOJI_FIRST: Any = regex.compile(_EMOJI)
_EMOJI_LAST: Any = regex.compile(_EMOJI, regex.REVERSE)
_TRACE_NOTE = "Attention is shown only for one sentence, and for a model trained by Evalsite."


@dataclass(frozen=True)
class Sentence:
    text: str
    gap: str  # The white space after it.

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.text))


def split_sentences(text: str, language: str) -> list[Sentence]:
    """A list's number stands alone, and so do the emoji at either end of a sentence."""
    sentences: list[Sentence] = []
    for piece in _pieces(text.strip(), base_language(language)):
        for part in filter(None, _without_emoji(piece)):
            space = part[: len(part) - len(part.lstrip())]
            if space:
                sentences[-1] = Sentence(sentences[-1].text, sentences[-1].gap + space)
            if body := part.strip():
                sentences.append(Sentence(body, part[len(part.rstrip()) :]))
    return sentences


def _pieces(text: str, language: str) -> Iterator[str]:
    """They join into the text again."""
    require_extra("sentencex")
    from sentencex import segment

    for line in re.findall(r"[^\n]*\n\s*|[^\n]+", text):
        for whole in segment(language, line):
            if len(whole) <= _LONGEST_QUOTATION:
                yield whole
                continue
            # The library never splits between quotation marks, so here it gets none.
            start = 0
            for part in segment(language, _QUOTES_AND_BRACKETS.sub("_", whole)):
                yield whole[start : start + len(part)]
                start += len(part)


def _without_emoji(piece: str) -> tuple[str, str, str]:
    """What stands before the words, the words, and what stands after them."""
    start = _EMOJI_FIRST.match(piece).end()
    end = max(_EMOJI_LAST.match(piece).start(), start)
    return piece[:start], piece[start:end], piece[end:]


class BySentence:
    """A translator that gives another one the sentences of each text that `is_long`."""

    def __init__(
        self, whole: Translator, languages: tuple[str, str], is_long: Callable[[str], bool]
    ) -> None:
        self.whole, self._is_long = whole, is_long
        self._source_lang, self._target_lang = languages
        self.provenance, self.device = whole.provenance, whole.device

    def translate(self, texts: Sequence[str], decoding: Decoding) -> list[Translation]:
        split = [self._split(text) for text in texts]
        owners, wanted = [], []
        for number, sentences in enumerate(split):
            for sentence in _to_translate(sentences):
                owners.append(number)
                wanted.append(sentence.text)
        try:
            found = iter(self.whole.translate(wanted, decoding))
        except TooLong as error:
            raise TooLong(owners[error.index], error.tokens, error.most) from None
        return [self._joined(s, list(islice(found, len(_to_translate(s))))) for s in split]

    def trace(self, text: str, decoding: Decoding) -> tuple[Translation, AttentionMap]:
        sentences = self._split(text)
        if len(sentences) == len(_to_translate(sentences)) == 1:
            return self.whole.trace(text, decoding)
        return self.translate([text], decoding)[0], AttentionMap(note=_TRACE_NOTE)

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Score]:
        """Whole, since nothing says which sentence of a target belongs to which of its source."""
        return self.whole.score(sources, targets)

    def _split(self, text: str) -> list[Sentence]:
        sentences = split_sentences(text, self._source_lang) if self._is_long(text) else []
        return sentences if len(sentences) > 1 else [Sentence(text, "")]

    def _joined(self, sentences: list[Sentence], translations: list[Translation]) -> Translation:
        if len(sentences) == len(translations) == 1:
            return translations[0]
        found = (translation.text for translation in translations)
        parts = [(next(found) if s.has_words else s.text) + self._gap(s.gap) for s in sentences]
        is_cut = any(translation.cut for translation in translations)
        unknown = any(translation.unknown for translation in translations)
        return Translation("".join(parts).strip(), is_cut, len(translations), unknown)

    def _gap(self, gap: str) -> str:
        """The source's own, unless the two languages differ in whether they have one."""
        source, target = (
            base_language(tag) in _UNSPACED_SENTENCES
            for tag in (self._source_lang, self._target_lang)
        )
        if source == target or gap not in ("", " ", "\u3000"):
            return gap
        return "" if target else " "


def _to_translate(sentences: list[Sentence]) -> list[Sentence]:
    """What has no word is copied, since a model would drop it or make one up.

    A segment that is only a number may need another spelling, so the model gets that.
    """
    if len(sentences) == 1 and any(map(str.isdigit, sentences[0].text)):
        return sentences
    return [each for each in sentences if each.has_words]
