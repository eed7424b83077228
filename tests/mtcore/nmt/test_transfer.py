"""Several corpora and languages, parent models, and monolingual text beside parallel text."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
import torch

from evalsite.common.errors import InputError
from mtcore.nmt.__main__ import main
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.encoded import padded
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.data.schedule import mix
from mtcore.nmt.data.vocabulary import FIRST_TEXT, Vocabulary, back_translation_tag
from mtcore.nmt.decoding.search import Fusion, search
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import directions, open_translator
from mtcore.nmt.networks.architectures import load_tensors
from mtcore.nmt.networks.transfer import part_of
from mtcore.nmt.settings import Decoding, TrainingSettings
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.run import train
from tests.mtcore.nmt import toy
from tests.scheduling import sweep

LEXICONS = {
    language: [f"{start}{vowel}{end}" for vowel in "aeiou" for end in "lm"]
    for language, start in (("en", "b"), ("de", "d"), ("fr", "k"))
}


def numbers(count, seed, *languages):
    draw = random.Random(seed)
    rows = [draw.sample(range(10), draw.randint(2, 5)) for _ in range(count)]
    return [[" ".join(LEXICONS[tag][n] for n in row) for row in rows] for tag in languages]


def unread(*languages, **use):
    return Part(CorpusFiles((), languages), **use)


def weights(model):
    return load_tensors(ModelFolder(model).weights)[0]


@pytest.fixture
def seen(monkeypatch):
    batches, update = [], Learner.update

    def watching(learner, given, rate, step):
        batches.extend(given)
        return update(learner, given, rate, step)

    monkeypatch.setattr(Learner, "update", watching)
    return batches


@pytest.fixture(scope="module")
def language_model(tmp_path_factory, toy_model):
    folder = tmp_path_factory.mktemp("lm")
    only_dogs = [line for line in toy.sides(3000)[1] if line.split()[1] == "Hund"]
    settings = TrainingSettings("", "de", "language-model", steps=150, **toy.QUICK)
    text = Part(toy.write(folder, "mono", only_dogs))
    train(TrainingRequest(settings, [text], vocabulary=toy_model), folder / "lm")
    return folder / "lm"


@pytest.mark.parametrize("steps", sweep([150, 800], short=1))
def test_zero_shot_output_is_in_the_language_asked_for(tmp_path, steps):
    flags = ["--source-lang", "en", "--target-lang", "de", "--out", str(tmp_path / "model")]
    for seed, other in enumerate(("de", "fr")):
        toy.write(tmp_path, other, *numbers(1500, seed, "en", other), languages=("en", other))
        flags += [
            "--corpus",
            f"en={tmp_path}/{other}.en",
            f"{other}={tmp_path}/{other}.{other}",
            "both",
        ]
        # Denoising draws the languages together, without which only the language would be right.
        flags += ["--corpus", f"{other}={tmp_path}/{other}.{other}"]
    quick = "--preset tiny --batch-tokens 192 --validations 1 --vocabulary-size 500"
    main(["train", *flags, *quick.split(), f"--steps={steps}"])
    assert directions(tmp_path / "model")[4:] == [("de", "fr"), ("fr", "de")]
    for source, target in (("de", "fr"), ("fr", "de")):
        system = open_translator(tmp_path / "model", source, target)
        sources, references = numbers(50, 9, source, target)
        outputs = [each.text for each in system.translate(sources, Decoding())]
        assert all(outputs)
        assert {word for text in outputs for word in text.split()} <= set(LEXICONS[target])
        if steps == 800:  # The language comes long before the meaning.
            assert sum(a == b for a, b in zip(outputs, references, strict=True)) > 10
    with pytest.raises(InputError, match=r"translates en to de, de to en, .*, not en to es"):
        open_translator(tmp_path / "model", "en", "es")


def test_temperature_evens_out_directions_but_not_the_parts_of_one():
    parts = [
        (unread("en", "de"), 2400),
        (unread("en", "de", tag=0), 800),
        (unread("en", "fr"), 100),
    ]
    settings = TrainingSettings("en", "de", steps=1, corpus_temperature=1)
    assert mix(parts, settings) == pytest.approx([24 / 33, 8 / 33, 1 / 33])
    assert mix(parts, replace(settings, corpus_temperature=5)) == pytest.approx(
        [1 / 2, 1 / 6, 1 / 3]
    )
    weighted = [
        (unread("en", "de", weight=3), 100),
        (unread("en", "de"), 100),
        (unread("de"), 10**6),
    ]
    assert mix(weighted, replace(settings, denoising=0.2)) == pytest.approx([0.6, 0.2, 0.2])


def test_each_phase_has_its_own_corpus_and_each_origin_its_own_tag(tmp_path, seen):
    request = toy.request(tmp_path, steps=24, validations=1)
    real = request.parts[0].corpus
    parts = [Part(real, tag, span=(0, 0.75)) for tag in (0, 1)] + [Part(real, span=(0.75, 1))]
    train(replace(request, parts=parts), tmp_path / "model")
    firsts = [set(batch.source[:, 0].tolist()) for batch in seen]
    tags = {frozenset([back_translation_tag(n)]) for n in (0, 1)}
    assert set(map(frozenset, firsts[:18])) == tags
    assert min(set.union(*firsts[18:])) >= FIRST_TEXT
    assert all((batch.source[:, 1] >= FIRST_TEXT).all() for batch in seen)


def test_denoising_restores_monolingual_lines_and_subwords_vary(tmp_path, seen):
    request = toy.request(tmp_path, steps=16, validations=1, denoising=0.5, subword_sampling=0.3)
    mono = toy.write(tmp_path, "mono", toy.sides(300, seed=7)[0], languages=("en",))
    train(replace(request, parts=[*request.parts, Part(mono)]), tmp_path / "model")
    vocabulary = Vocabulary(ModelFolder(tmp_path / "model").vocabulary, ["en", "de"])
    english = [batch for batch in seen if batch.given[0, 0] == vocabulary.language_tag("en")]
    assert 3 < len(english) < 13
    sides = english[0].source, english[0].gold
    noised, whole = ([vocabulary.decode(row.tolist()) for row in side] for side in sides)
    assert noised != whole and set(whole) <= set(toy.sides(300, seed=7)[0])
    assert all(Counter(a.split()) <= Counter(b.split()) for a, b in zip(noised, whole, strict=True))
    assert english[0].tokens > sum(map(len, vocabulary.encode(whole)))
    assert directions(tmp_path / "model") == [("en", "de")]


def test_a_child_starts_where_its_parent_ended_and_frozen_parts_stay(tmp_path, toy_model):
    request = toy.request(tmp_path, steps=3, preset=None, learning_rate=None, freeze="Encoder")
    progress = train(replace(request, parent=toy_model), tmp_path / "child")
    assert progress.result.bleu > 80
    parent, child = weights(toy_model), weights(tmp_path / "child")
    changed = {part_of(name) for name in parent if not torch.equal(parent[name], child[name])}
    assert changed == {"embeddings", "decoder"}


def test_a_decoder_from_a_language_model_still_learns_to_read_the_source(tmp_path, language_model):
    request = toy.request(tmp_path, steps=2, inherit="embeddings,decoder", freeze="decoder")
    for name, steps in (("short", 1), ("long", 2)):
        asked = replace(request.settings, steps=steps, validations=1)
        train(replace(request, settings=asked, parent=language_model), tmp_path / name)
    parent, short, long = map(weights, (language_model, tmp_path / "short", tmp_path / "long"))
    assert torch.equal(parent["decoder.0.expand.weight"], long["decoder.0.expand.weight"])
    assert not torch.equal(*(each["decoder.0.source.query.weight"] for each in (short, long)))
    assert ModelFolder(tmp_path / "long").read()["languages"] == ["de", "en"]


@pytest.mark.parametrize(
    ("settings", "key", "reason"),
    [
        ({"preset": "small"}, "preset", "width of the preset tiny"),
        ({"vocabulary_size": 999}, "vocabulary_size", "vocabulary is kept"),
        ({"architecture": "gru"}, "architecture", "Inherit only embeddings"),
        ({"target_lang": "fr"}, "target_lang", "No corpus translates into fr, only into de"),
        ({"freeze": "attention"}, "freeze", "no part “attention”"),
        ({"inherit": "decoder", "freeze": "encoder"}, "freeze", "would stay random"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_setting(toy_model, settings, key, reason):
    with pytest.raises(InputError, match=reason) as refusal:
        asked = replace(TrainingSettings("en", "de", steps=1), **settings)
        TrainingRequest(asked, [unread("en", "de")], parent=toy_model).check()
    assert refusal.value.field == key


def test_a_gap_between_phases_is_refused():
    parts = [unread("en", "de", span=(0, 0.4)), unread("en", "de", span=(0.5, 1))]
    with pytest.raises(InputError, match="from 40% to 50% of the budget"):
        TrainingRequest(TrainingSettings("en", "de", steps=1), parts).check()


def test_fusion_adds_the_language_models_log_probability(toy_model, language_model):
    system, model = TrainedTranslator.load(toy_model), TrainedTranslator.load(language_model)
    sources = toy.sides(12, seed=4)[0]
    tokens, tag = system.vocabulary.encode(sources), system.vocabulary.language_tag("de")
    fusion = Fusion(model.network, model.vocabulary.language_tag("de"))
    found = search(system.network, tokens, tag, Decoding(fusion=0.3), fusion=fusion)
    outputs = [system.vocabulary.decode(each.tokens) for each in found]
    assert (
        padded(system.vocabulary.encode(outputs)).tolist()
        == padded([e.tokens for e in found]).tolist()
    )
    pairs = zip(system.score(sources, outputs), model.score(None, outputs), strict=True)
    expected = [own.log_probability + 0.3 * other.log_probability for own, other in pairs]
    assert [each.log_probability for each in found] == pytest.approx(expected, abs=1e-3)

    fused = open_translator(toy_model, "en", "de", language_model=language_model)
    (swayed,) = fused.translate(["red cat sees cow"], Decoding(fusion=2))
    assert swayed.text.split()[1] == "Hund"


def test_fusion_needs_the_same_vocabulary_and_language(tmp_path, toy_model, language_model):
    settings = TrainingSettings("", "de", "language-model", steps=1, preset="tiny")
    text = Part(toy.write(tmp_path, "mono", toy.sides(50)[1]))
    train(TrainingRequest(settings, [text]), tmp_path / "own")
    with pytest.raises(InputError, match="another vocabulary"):
        open_translator(toy_model, "", "", language_model=tmp_path / "own")
    about = json.loads((description := tmp_path / "own" / "model.json").read_text())
    description.write_text(
        json.dumps(about | {"settings": about["settings"] | {"target_lang": "fr"}})
    )
    with pytest.raises(InputError, match="is of fr, not de"):
        open_translator(toy_model, "en", "de", language_model=tmp_path / "own")
