"""Parts of speech from spaCy, which is imported nowhere else."""

import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain
from typing import Any, Literal

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name
from evalsite.common.processes import cores, exit_with_parent
from mtcore.metrics.base import AlignedTexts, Column, Tagged

_WITH_PIPELINE = "ca da de el en es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk zh"
_NOT_NEEDED = ["parser", "senter", "ner", "lemmatizer", "trainable_lemmatizer"]
_TEXTS_AT_A_TIME = 500
_MOST_PROCESSES = 4  # Each holds its own copy of the pipeline.


def pipeline_name(language: str) -> str:
    """The smallest installed pipeline for a language."""
    code = "nb" if language == "no" else language
    if code not in _WITH_PIPELINE.split():
        raise InputError(f"spaCy has no tagger for {language_name(language)}, so no POS-TER.")
    if not find_spec("spacy"):
        raise InputError(f"POS-TER needs spaCy. Run: {sys.executable} -m pip install 'spacy<3.9'")
    genre = "web" if code in ("en", "zh") else "news"
    names = [f"{code}_core_{genre}_{size}" for size in ("sm", "md", "lg")]
    if installed := next(filter(find_spec, names), None):
        return installed
    raise InputError(
        f"The spaCy pipeline for {language_name(language)} is not installed. "
        f"Run: {sys.executable} -m spacy download {names[0]}"
    )


def pipeline_version(language: str) -> str:
    name = pipeline_name(language)
    return f"{name}-{version(name)}"


def tag_sequences(
    corpus: AlignedTexts,
    columns: Sequence[Column],
    language: str,
    kind: Literal["universal", "fine"],
) -> list[list[str | None]]:
    """Each text's tags, joined by spaces. A text in `corpus.tags` is not tagged again."""
    known = corpus.tags.setdefault(language, {})
    known[""] = ("", "", "")
    texts = dict.fromkeys(text for column in columns for text in column if text is not None)
    new = [text for text in texts if text not in known]
    known.update(zip(new, _tag_all(pipeline_name(language), new), strict=True))
    part = 1 if kind == "universal" else 2
    return [[None if text is None else known[text][part] for text in column] for column in columns]


def _tag_all(pipeline: str, texts: list[str]) -> list[Tagged]:
    parts = [texts[i : i + _TEXTS_AT_A_TIME] for i in range(0, len(texts), _TEXTS_AT_A_TIME)]
    tag = partial(_tag, pipeline)
    if (processes := min(cores(), len(parts) // 2, _MOST_PROCESSES)) < 2:
        return list(chain.from_iterable(map(tag, parts)))
    _load(pipeline)  # Where processes fork, they inherit it.
    with ProcessPoolExecutor(processes, initializer=exit_with_parent) as pool:
        return list(chain.from_iterable(pool.map(tag, parts)))


def _tag(pipeline: str, texts: list[str]) -> list[Tagged]:
    # spaCy makes a token of any unusual white space, which is no part of speech.
    documents = _load(pipeline).pipe((" ".join(text.split()) for text in texts), batch_size=64)
    return [
        (
            " ".join(token.text for token in document),
            " ".join(token.pos_ or "X" for token in document),
            " ".join((token.tag_ or token.pos_ or "X").replace(" ", "_") for token in document),
        )
        for document in documents
    ]


@cache
def _load(pipeline: str) -> Any:
    import spacy

    return spacy.load(pipeline, exclude=_NOT_NEEDED)
