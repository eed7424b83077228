"""Automatic metrics for lists, files and DataFrames."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from campaigns.comparison.conclusion import conclusion
from campaigns.comparison.failures import leaders_of, with_failures
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from evalsite.library.shown import Shown
from mtcore.files.input_file import InputFile
from mtcore.llm.chat import Chat
from mtcore.llm.file_cache import FileCache
from mtcore.llm.messages import Sampling, Server
from mtcore.metrics import metrics as built_in
from mtcore.metrics import metrics_named
from mtcore.metrics.checks.failures import checks_for, tallies
from mtcore.metrics.differences import document_numbers
from mtcore.metrics.measuring import Measurement, Translations, check, measure
from mtcore.metrics.pairs import ComparedPair, compare_pairs
from mtcore.metrics.ranking import adjusted_scores, on_same_segments
from mtcore.scoring.file_checks import failed_segments, metrics_for
from mtcore.scoring.file_scores import (
    FileSet,
    ReadFiles,
    longer_name,
    read_files,
    setup_for,
    with_glossary_file,
)
from mtcore.testsets.assemble import Layout, as_reference, read_frame, unused_name
from mtcore.testsets.canary import without_canary
from mtcore.testsets.documents import read_documents
from mtcore.testsets.formats.base import Choices, Texts

File = str | os.PathLike[str]
Lines = File | Iterable[str | None]
"""A file's path, or a text for each segment."""

_FILE_NAME = re.compile(r"\S+\.[A-Za-z]\w{0,5}")


class Scores(Shown):
    """The tests are run when `pairs` or `conclusion` is first read."""

    def __init__(self, measured: dict[str, dict[str, Measurement]], read: ReadFiles) -> None:
        self._measured, self._read = measured, read
        self.warnings: list[str] = read.warnings
        for by_system in measured.values():
            self.warnings += [r for name, own in by_system.items() for r in own.remarks(name)]
        scores = {key: {n: m.score() for n, m in own.items()} for key, own in measured.items()}
        self.systems = pd.DataFrame(scores, dtype=float).rename_axis("system")
        self.signatures = {k: next(iter(own.values())).signature for k, own in measured.items()}
        if not all(on_same_segments(own, None) for own in measured.values()):
            self.warnings.append("The systems have different segments. Compare them by `pairs`.")

    @cached_property
    def segments(self) -> pd.DataFrame:
        """Each segment's scores, by system and segment number."""
        rows = [self.systems.index, pd.RangeIndex(1, len(self._read.kept) + 1, name="segment")]
        scores = {
            key: np.concatenate([each.segment_scores() for each in own.values()])
            for key, own in self._measured.items()
        }
        return pd.DataFrame(scores, pd.MultiIndex.from_product(rows))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each two systems and metric, with the keys of `evalsite score --json`."""
        rows = [vars(pair) for key in self._measured for pair in self._compared(key)]
        return pd.DataFrame(rows, columns=[field.name for field in fields(ComparedPair)])

    @cached_property
    def conclusion(self) -> str:
        """Under the first metric."""
        key, measured = next(iter(self._measured.items()))
        ranking = adjusted_scores(measured)
        text = conclusion(measured, ranking, self._compared(key), self._read.kept)
        return with_failures(text, tallies(self._checked), leaders_of(ranking))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """A row for each thing that a check has found wrong."""
        rows = [
            (each.system, each.segment, each.check, finding["note"], each.source, each.text)
            for each in failed_segments(self._checked, self._read.texts)
            for finding in each.findings
        ]
        return pd.DataFrame(rows, columns=["system", "segment", "check", "note", "source", "text"])

    @cached_property
    def _checked(self) -> dict[str, dict[str, Measurement]]:
        """Also the checks that were not asked for, as no system is called the best unchecked."""
        texts = self._read.texts
        lacking = [key for key in checks_for(texts) if key not in self._measured]
        return self._measured | {key: measure(built_in()[key], texts) for key in lacking}

    def _compared(self, key: str) -> list[ComparedPair]:
        return compare_pairs(self._measured[key], documents=self._read.documents)

    def _parts(self) -> tuple[str, pd.DataFrame, list[str]]:
        return self.conclusion, self.systems, self.warnings


def score(
    outputs: Mapping[str, Lines] | pd.DataFrame | Lines | Sequence[File],
    references: Sequence[Lines] | pd.DataFrame | Lines = (),
    *,
    target_lang: str,
    source: Lines | None = None,
    source_lang: str = "",
    documents: Lines | None = None,
    metrics: str | Iterable[str] | None = None,
    glossary: File | pd.DataFrame | Mapping[str, str | Sequence[str]] | None = None,
    models: Mapping[str, str] | None = None,
    endpoint: str = "",
    api_key: str = "",
) -> Scores:
    """Score each system. `references` has an entry for each reference, as in sacreBLEU.

    With `documents`, which names each segment's, the tests also say what holds for new documents.
    `models` names a learned metric's by its key. The judge's is one that `endpoint` serves.
    """
    keys = metrics.replace(",", " ").split() if isinstance(metrics, str) else metrics
    keys = None if keys is None else [metric.key for metric in metrics_named(keys)]
    systems, humans = _named(outputs, "system"), _named(references, "reference")
    if not systems:
        raise InputError("Give at least one system’s output.")
    languages = language_tag(source_lang) if source_lang else "", language_tag(target_lang)
    others = [each for each in (source, documents) if each is not None]
    given = [*systems.values(), *humans.values(), *others]
    _check_order([each.index for each in given if isinstance(each, pd.Series)])
    if all(map(_is_path, given)):
        read = _from_files(systems, humans, source, documents, *languages)
    else:
        read = _from_lists(systems, humans, source, documents, *languages)
    if glossary is not None:
        read = with_glossary_file(read, _glossary_file(glossary))
    chosen = metrics_for(keys, read.texts)

    def open_chat(model: str) -> Chat:
        return Chat(Server(endpoint, api_key), Sampling(model), FileCache())

    setup = setup_for(chosen, models or {}, open_chat if endpoint else None)
    texts = replace(read.texts, setup=replace(setup, glossary=read.texts.setup.glossary))
    for metric in chosen:  # All of them first, since the judge costs money.
        check(metric, texts)
    return Scores({metric.key: measure(metric, texts) for metric in chosen}, read)


def _glossary_file(given: Any) -> InputFile:
    """A DataFrame or a mapping is read as the table that it would be saved as."""
    if _is_path(given):
        return _opened(given)
    if isinstance(given, Mapping):
        rows = [
            (term, own if isinstance(own, str) else "|".join(own)) for term, own in given.items()
        ]
        given = pd.DataFrame(rows, columns=["source", "target"])
    return InputFile("The glossary", given.to_csv(index=False).encode())


def _check_order(indexes: list[pd.Index]) -> None:
    """Texts are matched by position, where pandas would match these by their labels."""
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and set(index) == set(indexes[0]):
            raise InputError("The columns have the same rows in different orders. Sort them alike.")


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _named(given: Any, kind: str) -> dict[str, Any]:
    """A list of strings is one column of texts, unless each of them is a file's name."""
    if isinstance(given, Mapping | pd.DataFrame):
        return {str(name): column for name, column in given.items()}
    if isinstance(given, pd.Series):
        return {kind: given}
    entries = [given] if _is_path(given) else list(given)
    are_texts = all(isinstance(entry, str | float | None) for entry in entries)
    if entries and are_texts and not (_is_path(given) or all(map(_is_file, entries))):
        entries = [entries]
    named: dict[str, Any] = {}
    paths = [str(entry) for entry in entries if _is_path(entry)]
    stems = [Path(path).stem for path in paths]
    for entry in entries:
        name = Path(entry).stem if _is_path(entry) else kind
        if _is_path(entry) and stems.count(name) > 1:
            name = longer_name(str(entry), paths)
        named[unused_name(name, named)] = entry
    return named


def _is_file(entry: object) -> bool:
    """A mistyped name counts too, so that it is reported and not scored."""
    if not isinstance(entry, str):
        return False
    return bool(_FILE_NAME.fullmatch(entry)) or os.path.isfile(entry)  # noqa: PTH113


def _opened(path: Any) -> InputFile:
    return InputFile.open(os.fspath(path))


def _from_files(
    systems: dict[str, Any],
    references: dict[str, Any],
    source: Lines | None,
    documents: Lines | None,
    source_lang: str,
    target_lang: str,
) -> ReadFiles:
    """As the command reads them, so rows are joined by their ids where they have any."""
    files = FileSet(
        list(map(_opened, systems.values())),
        list(map(_opened, references.values())),
        None if source is None else _opened(source),
        source_lang,
        target_lang,
        layout=Layout(None if documents is None else _opened(documents)),
    )
    read = read_files(files)
    if len(read.texts.outputs) > len(systems):  # A file holds several, which name themselves.
        return read
    outputs = dict(zip(systems, read.texts.outputs.values(), strict=True))
    return read._replace(texts=replace(read.texts, outputs=outputs))


def _from_lists(
    systems: dict[str, Any],
    references: dict[str, Any],
    source: Lines | None,
    documents: Lines | None,
    source_lang: str,
    target_lang: str,
) -> ReadFiles:
    choices, warnings = Choices(source_lang, target_lang), []
    outputs = {}
    for name, given in systems.items():
        column = _column(name, given, replace(choices, is_output=True))
        # Leaving such a segment out would reward a system for failing on it.
        if missing := column.count(None):
            warnings.append(
                f"{name} has no text for {missing:,} of the segments. They count as empty."
            )
        outputs[name] = [text or "" for text in column]
    humans = {
        name: as_reference(_column(name, given, replace(choices, is_reference=True)))
        for name, given in references.items()
    }
    sources = None if source is None else [t or "" for t in _column("The source", source, choices)]
    first, size = next((name, len(column)) for name, column in outputs.items())
    names = [""] * size if documents is None else _document_names(documents)
    columns: list[tuple[str, Sequence[object]]] = [*outputs.items(), *humans.items()]
    for name, lines in [*columns, ("`documents`", names), ("The source", sources or names)]:
        if len(lines) != size or not size:
            hint = (
                " Give a list for each reference, not for each segment."
                if len(humans) == size
                else ""
            )
            raise InputError(f"{name} has {len(lines):,} segments, and {first} has {size:,}.{hint}")
    texts = Translations(outputs, humans, target_lang, sources, source_lang)
    return ReadFiles(texts, np.ones(size, bool), document_numbers(names), warnings)


def _column(name: str, given: Any, choices: Choices) -> list[str | None]:
    if _is_path(given):
        return list(read_frame(_opened(given), choices).lines)
    column = []
    for number, text in enumerate(given, 1):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise InputError(f"{name}: segment {number:,} is {type(text).__name__}, and not text.")
        column.append(text if isinstance(text, str) else None)
    return column


def _document_names(given: Any) -> list[str]:
    if not _is_path(given):
        return ["" if pd.isna(name) else str(name) for name in given]
    texts = without_canary(Texts(read_documents(_opened(given))), os.fspath(given))
    return [place.document for place in texts.places]
