"""Corpora, and models whose output is known beforehand, for work on synthetic text."""

import math
from dataclasses import dataclass

from mtcore.nmt.data.origins import Sentence, write_sentences
from mtcore.nmt.results import Score, Translation, check_lengths


def make_corpus(project, name, rows, languages=("de",)):
    source_lang = languages[0] if len(languages) == 2 else ""
    corpus = project.corpora.create(
        name=name, source_lang=source_lang, target_lang=languages[-1], is_ready=True
    )
    corpus.path.mkdir(parents=True)
    sentences = (Sentence((row,) if isinstance(row, str) else row, 0, 0) for row in rows)
    corpus.lines = write_sentences(sentences, corpus.path, languages).total()
    corpus.save()
    return corpus


def make_model(project, name, source_lang="de", target_lang="en"):
    languages = {"source_lang": source_lang, "target_lang": target_lang}
    return project.trained_models.create(
        name=name, origin=f"stand-in/{name}", prompt=name, is_ready=True, **languages
    )


@dataclass
class StandIn:
    """Writes its name before the text. What `unsup` makes of “Satz 7” has a ΔP of 0.07."""

    name: str
    device = "A stand-in."

    @classmethod
    def open(cls, path, source_lang, target_lang, prompt, language_model=None):
        return cls(prompt)

    @property
    def provenance(self):
        return {"weights": self.name}

    def translate(self, texts, decoding):
        check_lengths(texts, 40)
        return [Translation("" if self.name in t.split() else f"{self.name} {t}") for t in texts]

    def score(self, sources, targets):
        assert all(source.startswith("Satz") for source in sources)
        chances = (int(t.split()[2]) / 200 if t.startswith("unsup") else 0.5 for t in targets)
        tokens = [len(target) for target in targets]
        return [Score(n * math.log(p), n) for p, n in zip(chances, tokens, strict=True)]
