"""A SentencePiece vocabulary that all of a model's languages share."""

import io
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
import sentencepiece

from evalsite.common.errors import InputError
from mtcore.nmt.data.lines import tidy
from mtcore.nmt.data.request import MOST_LANGUAGES, MOST_TAGS
from mtcore.nmt.folder import replacing

PAD, UNKNOWN, END = 0, 1, 2
# Tags are control symbols: no text can spell one. They are numbered rather than named, so that a
# vocabulary can be reused for other languages and sources of synthetic text.
_LANGUAGE_TAGS = [f"<language{n}>" for n in range(MOST_LANGUAGES)]
_TAGS = [*_LANGUAGE_TAGS, *(f"<back-translated{n}>" for n in range(MOST_TAGS)), "<mask>"]
FIRST_TEXT = END + 1 + len(_TAGS)
MASK = FIRST_TEXT - 1
MOST_TOKENS = 2048
"""The longest text that a model reads."""
_WAYS = 12  # To split a token. One that has fewer repeats them, and 1 to 4 divide this evenly.


def back_translation_tag(number: int) -> int:
    return END + 1 + MOST_LANGUAGES + number


def learn_vocabulary(
    texts: list[str], path: Path, kind: str, size: int, grow: bool = False
) -> None:
    """With `grow`, the size doubles until it holds the text's characters."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            model_type=kind,
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            # The default would rewrite full-width punctuation, and so could never produce it.
            normalization_rule_name="identity",
            max_sentence_length=20_000,
            control_symbols=_TAGS,
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            num_threads=4,
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        if "smaller than required_chars" not in str(error):
            raise InputError(f"No vocabulary can be learned from this text: {error}") from error
        if size >= 32_000:
            raise InputError("The text has too many different characters.") from error
        if grow:
            return learn_vocabulary(texts, path, kind, 2 * size, grow)
        message = "The text has more different characters than the vocabulary size allows."
        raise InputError(message, "vocabulary_size") from error
    with replacing(path) as draft:
        draft.write_bytes(model.getvalue())


class Vocabulary:
    def __init__(self, path: Path, languages: Sequence[str]) -> None:
        try:
            self._model = sentencepiece.SentencePieceProcessor()
            self._model.load_from_serialized_proto(stored := path.read_bytes())
        except (OSError, RuntimeError) as error:
            raise InputError(f"{path} is missing or damaged.") from error
        self._languages = list(languages)
        self.digest = blake2b(stored, digest_size=4).hexdigest()

    def __len__(self) -> int:
        return self._model.get_piece_size()

    def language_tag(self, language: str) -> int:
        """The token with which the decoder starts a sentence in this language."""
        return self._model.piece_to_id(_LANGUAGE_TAGS[self._languages.index(language)])

    def starts_word(self) -> np.ndarray:
        return np.array([spelling.startswith("▁") for spelling in self._spellings()])

    def halves(self) -> np.ndarray:
        """(tokens, ways, 2): pairs of tokens that spell each token, or padding if none does."""
        spellings, table = self._spellings(), np.full((len(self), _WAYS, 2), PAD, np.int64)
        numbers = {spelling: n for n, spelling in enumerate(spellings) if spelling}
        for whole, n in numbers.items():
            cuts = ((whole[:cut], whole[cut:]) for cut in range(1, len(whole)))
            if ways := [(numbers[a], numbers[b]) for a, b in cuts if a in numbers and b in numbers]:
                table[n] = np.resize(ways, (_WAYS, 2))
        return table

    def _spellings(self) -> list[str]:
        """Empty for tags and bytes, whose names are not text."""
        return [
            "" if n < FIRST_TEXT or self._model.is_byte(n) else self._model.id_to_piece(n)
            for n in range(len(self))
        ]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, with the end mark."""
        return self._model.encode([tidy(text) for text in texts], add_eos=True)

    def count(self, text: str) -> int:
        return len(self._model.encode(tidy(text), add_eos=True))

    def decode(self, tokens: list[int]) -> str:
        # Byte tokens can spell a line break or NUL, which would spoil a file of outputs.
        return tidy(self._model.decode(tokens).replace("\0", ""))
