"""Imports the ratings of all language pairs at once, as a campaign for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from campaigns.models import Evaluation
from campaigns.ratings.importing import Import, read_import, save_import
from campaigns.ratings.readers import read_ratings
from campaigns.ratings.readers.base import ReadingError
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.models import TestSet
from mtcore.testsets.pairs import paths
from mtcore.testsets.pairs.reading import naming
from mtcore.testsets.saving import rows_in


@dataclass(frozen=True)
class PairImport:
    testset: TestSet
    ratings: int
    raters: int
    systems: int
    warnings: list[str]
    campaign: int | None  # Unless it was only previewed.


@dataclass(frozen=True)
class Imported:
    pairs: list[PairImport]
    warnings: list[str]


def import_all(
    evaluation: Evaluation, files: Sequence[InputFile], protocol: str, scale: str, *, save: bool
) -> Imported:
    """Nothing is saved unless every pair can be read."""
    size = rows_in(files) * evaluation.inclusions.count()
    return pool.run(_import, evaluation, files, protocol, scale, save, size=size)


def _import(
    evaluation: Evaluation, files: Sequence[InputFile], protocol: str, scale: str, save: bool
) -> Imported:
    testsets = list(evaluation.testsets())
    found, warnings = _by_testset(files, protocol, scale, testsets)
    read = []
    for testset in filter(found.__contains__, testsets):
        own, part = found[testset]
        name = f"{testset.name[:100]}: imported ratings"
        asked = Import(evaluation.project, name, own, protocol, testset, scale=scale, part=part)
        with naming((testset.source_lang, testset.target_lang)):
            read.append((testset, asked, *read_import(asked)))
    pairs = []
    for testset, asked, reading, matches in read:
        ratings = reading.ratings
        sizes = len(ratings), len({r.rater for r in ratings}), len({r.system for r in ratings})
        campaign = save_import(asked, reading, matches).pk if save else None
        pairs.append(PairImport(testset, *sizes, reading.warnings, campaign))
    return Imported(pairs, warnings)


def _by_testset(
    files: Sequence[InputFile], protocol: str, scale: str, testsets: list[TestSet]
) -> tuple[dict[TestSet, tuple[Sequence[InputFile], str]], list[str]]:
    """Each test set's files and their part. The files' names tell, or else their rows."""
    named = defaultdict(list)
    for file in files:
        named[_testset_in(file.name, testsets)].append(file)
    if None not in named and (len(named) > 1 or len(testsets) == 1):
        return {testset: (own, "") for testset, own in named.items() if testset}, []
    parts = _parts(files, protocol, scale)
    if not parts and None not in named:
        return {testset: (own, "") for testset, own in named.items() if testset}, []
    if not parts:
        raise InputError(
            "The files do not say each rating’s language pair. Give them a column “language "
            "pair”, or name each file like ratings.en-de.csv."
        )
    found: dict[TestSet, tuple[Sequence[InputFile], str]] = {}
    unused = []
    for part in parts:
        if not (testset := _testset_in(part.split()[0], testsets)):
            unused.append(part)
        elif found.setdefault(testset, (files, part))[1] != part:
            cause = f"The parts {found[testset][1]} and {part} both fit {testset}."
            raise InputError(f"{cause} Import each on that test set’s page.")
    left_out = ", ".join(unused[:30])
    if not found:
        raise InputError(f"No test set of this evaluation fits the files’ languages: {left_out}.")
    return found, [f"These pairs fit no test set, and were left out: {left_out}."] if unused else []


def _parts(files: Sequence[InputFile], protocol: str, scale: str) -> list[str]:
    try:
        return list(read_ratings(files, protocol, scale=scale, keep_excluded=True).parts)
    except ReadingError as error:
        if error.field != "part":
            raise
        return error.outline.parts


def _testset_in(name: str, testsets: list[TestSet]) -> TestSet | None:
    """The one that a name's languages single out."""
    known = [(testset.source_lang, testset.target_lang) for testset in testsets]
    for mention in list(paths.pairs_in(name)) or paths.mentions_in(name):
        if len(fits := paths.fitting(mention.pair, known)) == 1:
            return testsets[known.index(fits[0])]
    return None
