"""Scoring plain files, with no database."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict

import numpy as np

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language, language_tag
from mtcore.files.input_file import InputFile
from mtcore.metrics import metrics_named
from mtcore.metrics.base import Metric, Setup
from mtcore.metrics.differences import document_numbers
from mtcore.metrics.measuring import Measurement, Translations, check, measure
from mtcore.metrics.pairs import ComparedPair, compare_pairs, why_undefined
from mtcore.metrics.ranking import adjusted_scores, on_same_segments
from mtcore.metrics.significance import intervals
from mtcore.metrics.style.reordering import reordering_from
from mtcore.metrics.tokens import bleu_tokeniser
from mtcore.testsets.aligning import Frame
from mtcore.testsets.assemble import (
    AS_IT_STANDS,
    Layout,
    read_frame,
    read_source,
    read_translations,
    unused_name,
)
from mtcore.testsets.formats.base import Choices, Column, Texts
from mtcore.testsets.glossaries.reading import read_glossary

if TYPE_CHECKING:
    from mtcore.llm.chat import Chat


@dataclass(frozen=True)
class FileSet:
    outputs: Sequence[InputFile]
    references: Sequence[InputFile]
    source: InputFile | None
    source_lang: str
    target_lang: str
    alignments: Sequence[InputFile] = ()  # None, or one for each output.
    origlang: str = ""  # Score only the segments originally written in this language.
    tokenize: str = ""  # A tokeniser's name, in place of the target language's own.
    layout: Layout = AS_IT_STANDS
    setup: Setup = field(default_factory=Setup)


class Result(TypedDict):
    score: float | None
    signature: str
    low: NotRequired[float | None]  # The bounds of a 95% interval, if a test was asked for.
    high: NotRequired[float | None]
    adjusted: NotRequired[float | None]  # If the systems were scored on different segments.


class ScoreReport(TypedDict):
    segments: int
    systems: dict[str, dict[str, Result]]  # By name, then by the metric's key.
    pairs: list[ComparedPair]
    warnings: list[str]


class ReadFiles(NamedTuple):
    texts: Translations
    kept: np.ndarray  # A mask of the chosen segments.
    documents: np.ndarray  # Each segment's, as a number.
    warnings: list[str]


Measured = dict[str, dict[str, Measurement]]
"""By the metric's key, then by the system's name."""


def setup_for(
    chosen: Sequence[Metric], models: Mapping[str, str], open_chat: "Callable[[str], Chat] | None"
) -> Setup:
    """`models` are by metrics' keys as typed. `open_chat` reaches the endpoint, if any."""
    named = {}
    for key, name in models.items():
        (metric,) = metrics_named([key])
        if not metric.takes_model:
            raise InputError(f"{metric.name} takes no model.")
        if metric not in chosen:
            raise InputError(f"{metric.key} has a model, but is not among the metrics.")
        named[metric.key] = str(name).strip()
    if not open_chat:
        return Setup(named)
    if not (asking := next((metric for metric in chosen if metric.sends_texts), None)):
        raise InputError("None of these metrics uses an endpoint. Add judge to the metrics.")
    if asking.key not in named:
        raise InputError(f"Name the endpoint’s model, as with --model {asking.key}=MODEL.")
    return Setup(named, chat=open_chat(named[asking.key]))


def with_glossary_file(read: ReadFiles, file: InputFile) -> ReadFiles:
    glossary, warnings, _ = read_glossary(file, read.texts.source_lang, read.texts.target_lang)
    texts = replace(read.texts, setup=replace(read.texts.setup, glossary=glossary))
    return read._replace(texts=texts, warnings=[*read.warnings, *warnings])


def measure_files(files: FileSet, texts: Translations, metrics: Sequence[Metric]) -> Measured:
    given = {"reordering": _given_alignments(files, texts)} if files.alignments else {}
    for metric in metrics:
        if metric.key not in given:
            check(metric, texts)
    return {metric.key: given.get(metric.key) or measure(metric, texts) for metric in metrics}


def score_report(all_measured: Measured, read: ReadFiles, test: str | None) -> ScoreReport:
    """The JSON of `evalsite score`. With the name of a test, it has intervals and pairs too."""
    texts, kept, documents, warnings = read
    systems: dict[str, dict[str, Result]] = {name: {} for name in texts.outputs}
    pairs: list[ComparedPair] = []
    for measured in all_measured.values():
        metric = next(iter(measured.values())).metric
        bounds = intervals(measured) if test else {}
        for name, found in measured.items():
            result: Result = {"score": found.score(), "signature": found.signature_on(kept)}
            warnings += found.remarks(name)
            if result["score"] is None and not found.warnings:
                warnings.append(f"{metric.name} is undefined for {name}: it has too few words.")
            if test:
                result["low"], result["high"] = bounds.get(name, (None, None))
            systems[name][metric.key] = result
        if not on_same_segments(measured, kept):
            for name, adjusted in adjusted_scores(measured, kept).items():
                systems[name][metric.key]["adjusted"] = adjusted
            warnings.append(
                f"The systems have {metric.name} for different segments. Compare their adjusted "
                "scores, which rest on the segments that they share."
            )
        if test:
            compared = compare_pairs(measured, test, kept, documents)
            pairs += compared
            if not metric.pooled:
                warnings += [w for w in why_undefined(compared, metric.name) if w not in warnings]
            if len(bounds) < len(measured):
                why = "has too few scored segments"
                if metric.pooled:
                    why = "is not computed per segment"
                warnings.append(f"{metric.name} {why}, so an interval or a test is undefined.")
    if test and len(systems) == 1:
        warnings.append("A paired test needs two or more outputs.")
    segments = int(kept.sum())
    return {"segments": segments, "systems": systems, "pairs": pairs, "warnings": warnings}


def read_files(files: FileSet) -> ReadFiles:
    frame = _frame(files)
    base, warnings = frame.texts, frame.texts.warnings
    references = _columns(frame, files.references, is_reference=True) or base.references
    outputs = _columns(frame, files.outputs, is_reference=False)
    kept = _original(base, files.origlang)
    outputs = {
        name: [text if keep else None for text, keep in zip(column, kept, strict=True)]
        for name, column in outputs.items()
    }
    rows = zip(kept, *references.values(), strict=True)
    bare = [n for n, (keep, *texts) in enumerate(rows, 1) if keep and texts and not any(texts)]
    if bare:
        warnings.append(
            f"No reference covers {len(bare):,} of the segments, first at line {bare[0]}. "
            "Metrics that need a reference leave them out."
        )
    warnings += [
        f"{name} seems to be tokenised. Scores are comparable only on text as people write it."
        for name, column in outputs.items()
        if sum(bool(text and text.endswith(" .")) for text in column) > len(column) / 2
    ]
    is_korean = base_language(base.target_lang) == "ko"
    if is_korean and not files.tokenize and bleu_tokeniser("ko").name == "13a":
        warnings.append("To split Korean into morphemes for BLEU, install sacrebleu[ko].")
    source = base.source if files.source else None
    texts = Translations(
        outputs,
        references,
        base.target_lang,
        source,
        base.source_lang,
        tokenize=files.tokenize,
        setup=files.setup,
    )
    documents = document_numbers(place.document for place in base.places)
    return ReadFiles(texts, np.array(kept), documents, warnings)


def _frame(files: FileSet) -> Frame:
    """The segments that every file must match."""
    if files.source:
        texts = read_source(files.source, files.source_lang, files.target_lang, files.layout)
        return Frame(texts, texts.source or [], files.source.name)
    choices = Choices(files.source_lang, files.target_lang)
    if files.references:
        return read_frame(files.references[0], replace(choices, is_reference=True), files.layout)
    return read_frame(files.outputs[0], replace(choices, is_output=True), files.layout)


def _columns(frame: Frame, files: Sequence[InputFile], *, is_reference: bool) -> dict[str, Column]:
    """Each file is read alone, so that an output may have the same name as a reference."""
    columns: dict[str, Column] = {}
    stems = [file.stem for file in files]
    for file in files:
        for name, column in read_translations(frame, file, is_reference=is_reference).items():
            if name == file.stem and stems.count(name) > 1:
                name = longer_name(file.name, [each.name for each in files])
            columns[unused_name(name, columns)] = column
    return columns


def longer_name(path: str, paths: Sequence[str]) -> str:
    """For files with one stem: the folder tells `a/out.de` from `b/out.de`, or else the suffix."""
    bare = [str(PurePath(other).with_suffix("")) for other in (path, *paths)]
    return bare[0] if bare.count(bare[0]) == 2 else path


def _original(texts: Texts, origlang: str) -> list[bool]:
    if not origlang:
        return [True] * len(texts.places)
    wanted = base_language(language_tag(origlang))
    kept = [base_language(place.origlang) == wanted for place in texts.places]
    if not any(kept):
        raise InputError(
            f"No segment is marked as originally written in {origlang}. "
            "Give the source as SGML or XML, which record the original language."
        )
    return kept


def _given_alignments(files: FileSet, texts: Translations) -> dict[str, Measurement]:
    if len(files.alignments) != len(texts.outputs):
        counts = f"{len(files.alignments)} for {len(texts.outputs)}"
        raise InputError(f"Give one file of alignments for each output, not {counts}.")
    found = {}
    for (name, column), file in zip(texts.outputs.items(), files.alignments, strict=True):
        found[name] = reordering_from(file.name, file.lines, len(column))
        found[name].statistics[[text is None for text in column]] = float("nan")
    return found
