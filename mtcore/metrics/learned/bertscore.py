"""BERTScore (Zhang et al., 2020): F1 without idf weights or rescaling, as bert-score gives it."""

from typing import NamedTuple

from evalsite.common.errors import InputError
from mtcore.metrics.base import AlignedTexts, Examined, Metric, Setup, own_signature, ratio
from mtcore.metrics.learned.encoders.files import ENCODER, missing_libraries
from mtcore.metrics.learned.encoders.layers import usual_layer
from mtcore.metrics.learned.model_files import ModelFiles, find_model
from mtcore.metrics.learned.pairwise import Pair, PairScore, pairs_in, segment_means


class Model(NamedTuple):
    files: ModelFiles
    layer: int
    adds_space: bool  # RoBERTa's tokeniser reads a first word as the others only after a space.
    scores: dict[Pair, PairScore]  # Those of this run so far.


def _model(setup: Setup) -> Model:
    return setup.once(METRIC.key, lambda: _find(METRIC.model_in(setup)))


def _find(given: str) -> Model:
    """A model's name or folder may end in `#LAYER`."""
    from mtcore.metrics.learned.encoders.encoder import read_config

    name, mark, number = given.rpartition("#")
    has_layer = bool(mark) and number.isdecimal()
    files = find_model(name if has_layer else given, ENCODER)
    config = read_config(files)
    depth = config.num_hidden_layers
    layer = int(number) if has_layer else usual_layer(files.name, config.model_type, depth)
    if layer > depth:
        raise InputError(f"{files.name} has {depth} layers, so there is no layer {layer}.")
    return Model(files, layer, config.model_type in ("roberta", "gpt2"), {})


def _statistics(corpus: AlignedTexts) -> Examined:
    from mtcore.metrics.learned.encoders.tokens import TokenMatcher

    files, layer, adds_space, scores = _model(corpus.setup)
    if new := [pair for pair in pairs_in(corpus, corpus.references) if pair not in scores]:
        scores |= TokenMatcher(files, layer, adds_space).score(new, corpus.setup)

    def scores_of(output: str, index: int) -> list[PairScore]:
        references = (column[index] for column in corpus.references)
        return [scores[Pair(output, text)] for text in references if text is not None]

    return segment_means(corpus, scores_of, max)


def _signature(corpus: AlignedTexts) -> str:
    model = _model(corpus.setup)
    settings = f"layer:{model.layer}", "idf:no", "rescale:no"
    return own_signature(f"nrefs:{corpus.nrefs}", *model.files.signed, *settings)


def _pinned(setup: Setup) -> str:
    model = _model(setup)
    return f"{model.files.pinned}#{model.layer}"


METRIC = Metric(
    "bertscore",
    "BERTScore",
    "How closely the tokens of a translation and its reference match, by a pretrained encoder.",
    _statistics,
    ratio,
    _signature,
    order=110,
    missing=missing_libraries,
    takes_model=True,
    default_model="google-bert/bert-base-multilingual-cased",
    pinned_model=_pinned,
    uses_device=True,
)
