"""Translating a paragraph sentence by sentence.

A model that was trained on sentences stops after one or two, and drops the rest without a sign.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from evalsite.common.languages import base_language
from evalsite.common.scripts import WITHOUT_SPACES
from mtcore.nmt import require_extra
from mtcore.nmt.results import AttentionMap, Score, TooLong, Translation, Translator
from mtcore.nmt.settings import Decoding

_LONGEST_QUOTATION = 200  # Characters. A shorter one stays whole, even with several sentences.
_QUOTES_AND_BRACKETS = re.compile(r"""["'“”„‘’‚«»‹›()\[\]「」『』（）]""")
_UNSPACED_SENTENCES = (*WITHOUT_SPACES["Han"], "ja")  # Thai, for one, does put a space there.
_TRACE_NOTE = "Attention is shown for a single sentence."


@dataclass(frozen=True)
class Sentence:
    text: str
    gap: str  # The white space after it.

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.text))


def split_sentences(text: str, language: str) -> list[Sentence]:
    """A list's number or an emoji stays with a sentence of its line."""
    sentences: list[Sentence] = []
    for piece in _pieces(text.strip(), base_language(language)):
        body = piece.rstrip()
        new = Sentence(body, piece[len(body) :])
        if sentences and _belong_together(last := sentences[-1], new):
            joined = last.text + last.gap + piece
            sentences[-1] = Sentence(body := joined.rstrip(), joined[len(body) :])
        else:
            sentences.append(new)
    return sentences


def _belong_together(first: Sentence, second: Sentence) -> bool:
    if not second.text:
        return True
    return "\n" not in first.gap and not (first.has_words and second.has_words)


def _pieces(text: str, language: str) -> list[str]:
    """They join into the text again, and none starts with white space unless it is all that."""
    require_extra("sentencex")
    from sentencex import segment

    pieces = []
    for line in re.findall(r"[^\n]*\n\s*|[^\n]+", text):
        for whole in segment(language, line):
            if len(whole) <= _LONGEST_QUOTATION:
                pieces.append(whole)
                continue
            # The library never splits between quotation marks, so here it gets none.
            start = 0
            for part in segment(language, _QUOTES_AND_BRACKETS.sub("_", whole)):
                pieces.append(whole[start : start + len(part)])
                start += len(part)
    return [part for piece in pieces for part in re.split(r"^(\s+)", piece) if part]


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
        if len(self._split(text)) == 1:
            return self.whole.trace(text, decoding)
        return self.translate([text], decoding)[0], AttentionMap(note=_TRACE_NOTE)

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Score]:
        """Whole, since nothing says which sentence of a target belongs to which of its source."""
        return self.whole.score(sources, targets)

    def _split(self, text: str) -> list[Sentence]:
        sentences = split_sentences(text, self._source_lang) if self._is_long(text) else []
        return sentences if len(sentences) > 1 else [Sentence(text, "")]

    def _joined(self, sentences: list[Sentence], translations: list[Translation]) -> Translation:
        if len(sentences) == 1:
            return translations[0]
        found = (translation.text for translation in translations)
        parts = [(next(found) if s.has_words else s.text) + self._gap(s.gap) for s in sentences]
        is_cut = any(translation.cut for translation in translations)
        return Translation("".join(parts).strip(), is_cut, len(sentences))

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
    """Within a text, a line without a word is copied: a model would make one up."""
    return [each for each in sentences if each.has_words or len(sentences) == 1]
