"""A made-up language pair that a tiny model learns in seconds."""

import random

from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.settings import TrainingSettings

COLOURS = {"red": "rot", "blue": "blau", "green": "grün", "white": "weiß", "grey": "grau"}
ANIMALS = {"dog": "Hund", "cat": "Katze", "bird": "Vogel", "fish": "Fisch", "cow": "Kuh"}
VERBS = {"sees": "sieht", "likes": "mag", "hears": "hört", "finds": "findet"}
TIMES = {"": "", "today": "heute", "often": "oft", "again": "wieder"}
QUICK = {"preset": "tiny", "batch_tokens": 192, "learning_rate": 0.003, "validations": 3}


def pairs(count, seed=0):
    """The target has its verb last, so word-by-word translation is not enough."""
    choose, rows = random.Random(seed).choice, []
    for _ in range(count):
        kinds = (COLOURS, ANIMALS, VERBS, {"": ""} | COLOURS, ANIMALS, TIMES)
        source, target = zip(*(choose(list(kind.items())) for kind in kinds), strict=True)
        target = (*target[:2], *target[3:], target[2])
        rows.append(tuple(" ".join(filter(None, words)) for words in (source, target)))
    return rows


def sides(count, seed=0):
    return [list(side) for side in zip(*pairs(count, seed), strict=True)]


def write(folder, name, *columns, languages=("en", "de")):
    paths = [folder / f"{name}.{language}" for language in languages[-len(columns) :]]
    for path, lines in zip(paths, columns, strict=True):
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return CorpusFiles(tuple(map(TextFile, paths)), languages[-len(columns) :])


def request(folder, **settings):
    from mtcore.nmt.data.request import Part, TrainingRequest

    corpus, dev = write(folder, "train", *sides(1200)), write(folder, "dev", *sides(24, seed=1))
    return TrainingRequest(TrainingSettings("en", "de", **QUICK | settings), [Part(corpus)], dev)
