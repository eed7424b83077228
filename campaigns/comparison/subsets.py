"""The parts into which a test set's segments fall. A part is a mask over the segments."""

from dataclasses import dataclass

import numpy as np

from evalsite.common.languages import language_name
from evalsite.common.scripts import has_spaces
from mtcore.models import TestSet

_LENGTHS = {"1-10": 10, "11-20": 20, "21-30": 30, "31-50": 50, "51-100": 100, "101+": np.inf}


@dataclass(frozen=True)
class Subset:
    label: str
    mask: np.ndarray


def subsets_of(testset: TestSet) -> dict[str, dict[str, Subset]]:
    """By `origlang`, `domain` and `length`, then by the value that a query gives for each."""
    rows = testset.segments.values_list("origlang", "domain", "source")
    origlangs, domains, sources = (np.array(column, object) for column in zip(*rows, strict=True))
    unspaced = not has_spaces(testset.source_lang)
    sizes = [len(source) if unspaced else len(source.split()) for source in sources]
    lengths = np.array(list(_LENGTHS))[np.searchsorted(list(_LENGTHS.values()), sizes)]
    unit = "characters" if unspaced else "words"
    # The source's language comes first, as in the tables of the field.
    tags = sorted(set(origlangs) - {""}, key=lambda tag: (tag != testset.source_lang, tag))
    return {
        "origlang": {t: Subset(f"{language_name(t)} original", origlangs == t) for t in tags},
        "domain": {name: Subset(name, domains == name) for name in sorted(set(domains) - {""})},
        "length": {
            name: Subset(f"{name.replace('-', '–')} {unit}", lengths == name)
            for name in _LENGTHS
            if name in lengths
        },
    }
