"""Deriving corpora from others: back-translations, selections, mixes and subsets.

Each function checks its request and returns the new corpus with its job queued. That job runs to
its end in one process, whether or not other workers help, and resumes when it is run again.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name, same_language
from mtcore.jobs import queue
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt import loading
from mtcore.nmt.data.origins import tagged
from mtcore.nmt.settings import Decoding
from mtcore.systems.translating import check_translates, direction_name
from mtcore.testsets.saving import check_name

GREEDY = Decoding(beam=1)  # As in the paper, and several times faster than a beam of 5.
SMALLEST_SHARD, LARGEST_SHARD, USUAL_SHARDS = 500, 10_000, 50


def back_translate(
    name: str, corpus: Corpus, model: TrainedModel, decoding: Decoding = GREEDY, *,
    language: str = "", into: str = "", monolingual: bool = False,
) -> Corpus:  # fmt: skip
    """Translates the corpus's side in `language`. Name the languages if there is a choice.

    The result has the translation as its source and the real text as its target. With
    `monolingual` it has only the translation.
    """
    _check_inputs([corpus], "corpus")
    _check_model(model, corpus, "model", decoding)
    language, direction = _chosen_direction(corpus, model, language, into)
    # A parallel corpus keeps its own spelling of the other language, so that the two can be mixed.
    spellings = [
        tag for tag in corpus.languages if tag != language and same_language(tag, direction[1])
    ]
    into = spellings[0] if spellings else direction[1]
    details = {"model": model.pk, "language": language, "direction": direction}
    languages = (into,) if monolingual else (into, language)
    return _derive(name, "translation", [corpus], languages, decoding=asdict(decoding), **details)


def split_randomly(
    name: str, first: Corpus, second: Corpus, share: float = 0.5, seed: int = 1
) -> Corpus:
    """Of two back-translations of one text, takes the second for a random share of the lines."""
    _check_rivals(first, second)
    _check_share(share)
    _check_seed(seed)
    return _derive(name, "split", [first, second], first.languages, share=share, seed=seed)


def select_by_delta_p(
    name: str, first: Corpus, second: Corpus, scorer: TrainedModel | None = None, *,
    threshold: float | None = None, share: float | None = None,
) -> Corpus:  # fmt: skip
    """Takes the second (unsupervised) back-translation where ΔP is high, and else the first.

    The scorer is by default the model that made the first. Another selection from the same two
    with the same scorer reuses the scores.
    """
    _check_rivals(first, second)
    if (threshold is None) == (share is None):
        raise InputError("Give either a threshold or a share.", "threshold")
    if share is not None:
        _check_share(share)
    if threshold is not None and not 0 < threshold <= 1000:
        raise InputError("A threshold is above 0 and at most 1,000.", "threshold")
    scorer = scorer or model_of(first)
    if not scorer:
        raise InputError(f"The model that made {first} was deleted. Choose a scorer.", "scorer")
    _check_model(scorer, first, "scorer", GREEDY)
    if not (direction := scoring_direction(first, scorer)):
        wanted = " to ".join(first.language_names[::-1])
        raise InputError(f"{scorer} does not translate {wanted}.", "scorer")
    details = {"model": scorer.pk, "scorer": scorer.name, "direction": direction}
    details |= {"threshold": threshold, "share": share}
    return _derive(name, "selection", [first, second], first.languages, **details)


def mix(name: str, corpora: Sequence[Corpus], tags: str = "one") -> Corpus:
    """Joins real and synthetic corpora. `tags` is none, one, or origin for a tag per origin."""
    if not corpora:
        raise InputError("Choose the corpora to mix.", "corpora")
    _check_inputs(corpora, "corpora")
    for corpus in corpora:
        if sorted(corpus.languages) != sorted(corpora[0].languages):
            raise InputError(f"{corpus} and {corpora[0]} are in different languages.", "corpora")
    origins = tagged([origin for corpus in corpora for origin in corpus.origins], tags)
    languages = corpora[0].languages
    if tags != "none" and len(languages) == 1:
        raise InputError("A tag starts a source, and these corpora have none.", "tags")
    if {origin.language for origin in origins if origin.system} == {languages[-1]}:
        languages = languages[::-1]
    return _derive(name, "mix", corpora, languages, tags=tags)


def subset(name: str, corpus: Corpus, lines: int, seed: int = 1, language: str = "") -> Corpus:
    """Random lines in their order. Under one seed, a smaller subset lies within a larger one.

    With `language`, only that side is kept.
    """
    _check_inputs([corpus], "corpus")
    _check_seed(seed)
    if not 1 <= lines <= corpus.lines:
        raise InputError(f"Take from 1 to {corpus.lines:,} lines of {corpus}.", "lines")
    if language and language not in corpus.languages:
        raise InputError(f"{corpus} has no side in {language}.", "language")
    languages = (language,) if language else corpus.languages
    return _derive(name, "subset", [corpus], languages, lines=lines, seed=seed)


def directions(model: TrainedModel) -> list[tuple[str, str]]:
    if not (model.translates and model.is_ready):
        return []
    if model.origin and not model.folder.weights.exists():  # Only its row knows its languages.
        return [(model.source_lang, model.target_lang)]
    return loading.directions(model.path)


def ways_to_translate(corpus: Corpus, model: TrainedModel) -> list[tuple[str, tuple[str, str]]]:
    """Each side of the corpus that the model reads, with the model's direction for it."""
    sides, pairs = dict.fromkeys(corpus.languages), directions(model)
    return [(side, pair) for side in sides for pair in pairs if same_language(side, pair[0])]


def scoring_direction(corpus: Corpus, model: TrainedModel) -> tuple[str, str] | None:
    """The model's direction from a back-translation's real side to its synthetic one."""
    pairs = [pair for pair in directions(model) if same_language(pair[0], corpus.target_lang)]
    into = [
        pair for pair in pairs if corpus.source_lang and same_language(pair[1], corpus.source_lang)
    ]
    return min(into, key=lambda pair: pair[1] != corpus.source_lang, default=None)


def back_translations(corpus: Corpus) -> list[Corpus]:
    """Those that can be set against this one, itself included: of one text, into one language."""
    text = _translated_text(corpus)
    ready = corpus.project.corpora.filter(is_ready=True)
    return [other for other in ready if text and _translated_text(other) == text]


def model_of(corpus: Corpus) -> TrainedModel | None:
    """The model that translated it or scored it."""
    return corpus.project.trained_models.filter(pk=corpus.derivation.get("model")).first()


def _translated_text(corpus: Corpus) -> tuple[Any, ...] | None:
    if corpus.derivation.get("kind") != "translation" or not corpus.source_lang:
        return None
    return (*corpus.derivation["inputs"], *corpus.languages)


def _chosen_direction(
    corpus: Corpus, model: TrainedModel, language: str, into: str
) -> tuple[str, tuple[str, str]]:
    ways = [
        (side, pair)
        for side, pair in ways_to_translate(corpus, model)
        if same_language(language or side, side) and same_language(into or pair[1], pair[1])
    ]
    if not ways:
        wanted = language_name(language) if language else " or ".join(corpus.language_names)
        wanted += f" to {language_name(into)}" if into else ""
        message = f"{model} translates {_described(directions(model))}, not {wanted} from {corpus}."
        raise InputError(message, "model")
    exact = [way for way in ways if language in ("", way[0]) and into in ("", way[1][1])]
    ways = exact or ways
    if len(ways) > 1:
        choice = _described([pair for _, pair in ways])
        raise InputError(f"{model} translates {choice}. Name the languages.", "language")
    return ways[0]


def _described(pairs: Sequence[tuple[str, str]]) -> str:
    return " and ".join(map(direction_name, pairs))


def _check_inputs(corpora: Sequence[Corpus], field: str) -> None:
    for number, corpus in enumerate(corpora):
        if corpus.project_id != corpora[0].project_id:
            raise InputError(f"{corpus} and {corpora[0]} are in different projects.", field)
        if not corpus.is_ready:
            raise InputError(f"{corpus} is not ready yet.", field)
        if corpus in corpora[:number]:
            raise InputError(f"{corpus} is named twice.", field)


def _check_model(model: TrainedModel, corpus: Corpus, field: str, decoding: Decoding) -> None:
    if model.project_id != corpus.project_id:
        raise InputError(f"{model} and {corpus} are in different projects.", field)
    check_translates(model, decoding, field)
    if not model.is_ready:  # Its weights could change between one shard and the next.
        raise InputError(f"{model} is not finished yet.", field)


def _check_rivals(first: Corpus, second: Corpus) -> None:
    _check_inputs([first, second], "second")
    if not _translated_text(first):
        raise InputError(f"{first} is not a back-translation.", "first")
    if _translated_text(first) != _translated_text(second):
        message = f"{second} is not a back-translation of the same text into the same language."
        raise InputError(message, "second")


def _check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError("A share is from 0 to 1: give 0.4 for 40%.", "share")


def _check_seed(seed: int) -> None:
    if not 0 <= seed <= 2**31:
        raise InputError(f"A seed is from 0 to {2**31:,}.", "seed")


@transaction.atomic
def _derive(
    name: str, kind: str, inputs: Sequence[Corpus], languages: tuple[str, ...], **details: Any
) -> Corpus:
    check_name(name, "name")
    project = inputs[0].project
    if "model" in details:
        even = inputs[0].lines // USUAL_SHARDS
        details["shard_lines"] = min(max(even, SMALLEST_SHARD), LARGEST_SHARD)
    named = {"inputs": [each.pk for each in inputs], "names": [each.name for each in inputs]}
    corpus = project.corpora.create(
        name=name,
        source_lang=languages[0] if len(languages) == 2 else "",
        target_lang=languages[-1],
        derivation={"kind": kind, **named, **details},
    )
    job_kind = "derive-with-model" if "model" in details else "derive-corpus"
    queue.make(corpus, f"Make {name}", job_kind, {"corpus": corpus.pk})
    return corpus
