"""Test sets and translations for several language pairs, from a folder, archives or tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language, language_tag
from mtcore.files import limits
from mtcore.files.archives import unpacked
from mtcore.files.input_file import InputFile
from mtcore.testsets.aligning import Frame
from mtcore.testsets.assemble import Layout, as_reference, read_source, read_translations
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.formats.language_pairs import UNNAMED, Pair
from mtcore.testsets.pairs import paths
from mtcore.testsets.pairs.tables import Part, parts_of_outputs, parts_of_source, sheets_of

_OF_THE_FOLDER = ("readme", "license", "licence", "changelog")


@dataclass(frozen=True)
class Options:
    source_lang: str = ""  # Of a table that has a column for each language.
    system: str = ""  # The name of the only system, in place of the one in the files.
    paragraphs: bool = False


@dataclass
class PairReading:
    testsets: list[Texts]
    warnings: list[str] = field(default_factory=list)  # Those of one pair are in its texts.


def pair_of_texts(texts: Texts) -> Pair:
    return texts.source_lang, texts.target_lang


@contextmanager
def naming(pair: Pair) -> Iterator[None]:
    """A refusal begins with its language pair."""
    try:
        yield
    except InputError as error:
        if pair == UNNAMED:
            raise InputError(str(error)) from error
        raise InputError(f"{paths.pair_label(pair)}: {error}") from error


def read_testsets(given: Sequence[InputFile], options: Options) -> PairReading:
    """With the references and outputs that stand in the same files or folders."""
    by_kind = defaultdict(list)
    for file in _all_files(given):
        by_kind[paths.kind_of(file.name)].append(file)
    reading = PairReading([])
    for file in by_kind["source"] or by_kind.pop("", []):
        _add_testsets(reading, file, [*by_kind["documents"], *by_kind["metadata"]], options)
        limits.check_count("The upload", len(reading.testsets), limits.MOST_PAIRS, "language pairs")
    if not reading.testsets:
        raise InputError("The files hold no sources. In a folder, those belong in sources/.")
    for kind in ("reference", "output"):
        _add(reading, by_kind[kind], "", is_reference=kind == "reference", is_strict=True)
    _note_unused(reading, [file.name for file in by_kind[""]], "are outside WMT’s folders")
    return reading


def add_outputs(reading: PairReading, given: Sequence[InputFile], system: str) -> None:
    """Of a whole folder in WMT's layout, only the outputs are read."""
    files = _all_files(given)
    outputs = [file for file in files if paths.kind_of(file.name) in ("", "output")]
    before = sum(len(texts.outputs) for texts in reading.testsets)
    _add(reading, outputs, system, is_reference=False, is_strict=False)
    if sum(len(texts.outputs) for texts in reading.testsets) == before:
        pairs = ", ".join("-".join(pair_of_texts(texts)) for texts in reading.testsets[:30])
        cause = f"The files hold no translation for any of these pairs: {pairs}."
        raise InputError(" ".join([cause, *reading.warnings[-1:]]))


def _all_files(given: Sequence[InputFile]) -> list[InputFile]:
    files: list[InputFile] = []
    packed = sum(len(file.data) for file in given)
    size = 0
    for file in given:
        members = unpacked(file)
        files += members
        size += sum(len(member.content) for member in members)  # Which may be gzipped in turn.
        limits.check_count("The upload", len(files), limits.MOST_FILES, "files")
        limits.check_unpacked_size("The upload", packed, size)
    kept = [file for file in files if file.stem.lower() not in _OF_THE_FOLDER]
    return [sheet for file in sorted(kept, key=lambda file: file.name) for sheet in sheets_of(file)]


def _add_testsets(
    reading: PairReading, file: InputFile, documents: Sequence[InputFile], options: Options
) -> None:
    source_lang = language_tag(options.source_lang, "source_lang") if options.source_lang else ""
    named = _first_pair(file)
    if file.rows and named == UNNAMED:  # A sheet, which has its language as its name.
        named = next(paths.mentions_in(file.name)).pair
    with naming(named):
        parts, warnings = parts_of_source(file, source_lang, options.system)
    reading.warnings += warnings + (file.warnings if parts else [])
    limits.check_count(file.name, len(parts), limits.MOST_PAIRS, "language pairs")
    for pair, part, _ in parts or [Part(named, file)]:
        source, target = pair[0] or named[0] or source_lang, pair[1]
        own = next((each for each in documents if _first_pair(each) == pair), None)
        with naming(pair):
            texts = read_source(part, source, target, Layout(own, options.paragraphs))
            if not texts.target_lang:
                raise InputError(
                    f"{file.name} does not say its language pair. Name it like en-de.txt, or give "
                    "a table a column for each language, headed like en, de and fr. In a folder or "
                    "a zip, the sources belong in sources/."
                )
            if not texts.source_lang:
                raise InputError(f"{file.name} does not say its source language. Name that.")
            if pair_of_texts(texts) in map(pair_of_texts, reading.testsets):
                raise InputError(f"{file.name} is a second source for this pair.")
        reading.testsets.append(texts)


def _first_pair(file: InputFile) -> Pair:
    return next((mention.pair for mention in paths.pairs_in(file.name)), UNNAMED)


def _add(
    reading: PairReading,
    files: Sequence[InputFile],
    system: str,
    *,
    is_reference: bool,
    is_strict: bool,
) -> None:
    """With `is_strict`, a translation for a pair without a source is refused, and not left out."""
    known = list(map(pair_of_texts, reading.testsets))
    parts = [part for file in files for part in _parts(file, known)]
    exact = {part.pair[1] for part in parts}
    unused = []
    for pair, file, name in parts:
        # pt-PT stands in for pt-BR only where nothing is given for pt-BR itself.
        fits = [p for p in paths.fitting(pair, known) if p[1] == pair[1] or p[1] not in exact]
        with naming(pair):
            if len(fits) > 1:
                raise InputError(f"{file.name} fits several of the test sets. Add it to its own.")
            if fits:
                texts = reading.testsets[known.index(fits[0])]
                _add_file(texts, file, system, name, is_reference=is_reference)
            elif is_strict:
                raise InputError(f"{file.name} has no source of this pair.")
            else:
                unused.append(f"{file.name} ({'-'.join(filter(None, pair))})")
    _note_unused(reading, unused, "are in languages that have no test set here")


def _parts(file: InputFile, known: Sequence[Pair]) -> list[Part]:
    """Its languages are those that it names itself, or else those in its path."""
    mention = _mention(file, known)
    name = paths.name_in(file.name, mention)
    with naming(mention.pair if mention else UNNAMED):
        parts = parts_of_outputs(file, [source for source, _ in known])
    if parts:
        return [part._replace(name=part.name or name) for part in parts]
    if mention or len(known) == 1:
        return [Part(mention.pair if mention else known[0], file, name)]
    example = "-".join(known[0])
    raise InputError(
        f"{file.name} does not say its language pair. Name it like {example}.txt, or put it in a "
        f"folder named {example}."
    )


def _mention(file: InputFile, known: Sequence[Pair]) -> paths.Mention | None:
    """A known pair, or else another with one of their languages, or else a known language.

    So fr-de/mine.de is not taken for en-de, and my-mt.de is not Burmese to Maltese.
    """
    pairs, others = list(paths.pairs_in(file.name)), list(paths.mentions_in(file.name))
    languages = {base_language(tag) for pair in known for tag in pair}
    options = chain(
        (each for each in pairs if paths.fitting(each.pair, known)),
        (each for each in pairs if languages.intersection(map(base_language, each.pair))),
        (e for e in chain(others, paths.hints_in(file.name)) if paths.fitting(e.pair, known)),
        others,
    )
    return next(options, None)


def _add_file(texts: Texts, file: InputFile, system: str, name: str, *, is_reference: bool) -> None:
    columns = read_translations(Frame(texts, texts.source or []), file, is_reference=is_reference)
    if len(columns) == 1:
        name = system or name or ("reference" if is_reference else "")
        columns = dict.fromkeys([name], *columns.values())
    elif system:
        raise InputError(f"{file.name} holds {len(columns)} translations, not one system’s.")
    for name, column in columns.items():
        if not name:
            raise InputError(f"{file.name} does not say whose translation it is. Name the system.")
        if texts.references.get(name) == as_reference(column):
            continue  # mt-metrics-eval lists the references among the outputs too.
        if name in texts.references or name in texts.outputs:
            raise InputError(f"{file.name} is a second translation named {name}.")
        (texts.references if is_reference else texts.outputs)[name] = column


def _note_unused(reading: PairReading, names: list[str], why: str) -> None:
    if names:
        listed = ", ".join(PurePosixPath(name).name for name in names[:8])
        more = f" and {len(names) - 8:,} more" if names[8:] else ""
        reading.warnings.append(f"These files {why}, and were left out: {listed}{more}.")
