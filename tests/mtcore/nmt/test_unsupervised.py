import json
import random
from dataclasses import replace

import numpy as np
import pytest
import sacrebleu
import torch

from evalsite.common.errors import InputError
from mtcore.nmt.__main__ import main
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.data.vocabulary import END
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import directions, open_translator
from mtcore.nmt.networks.architectures import load_tensors
from mtcore.nmt.plan import Hardware, complete
from mtcore.nmt.settings import Decoding, TrainingSettings
from mtcore.nmt.training import trainer, validation
from mtcore.nmt.training.run import train
from mtcore.nmt.unsupervised.alignment import likeness, other_forms
from mtcore.nmt.unsupervised.dictionary import Language, induce
from mtcore.nmt.unsupervised.method import _evened
from mtcore.nmt.unsupervised.symptoms import TokenCounts, symptoms
from tests.mtcore.nmt import toy

WORDS = [a + b + c for a in "bdk" for b in "aeiou" for c in "lm"]
CYRILLIC = str.maketrans("bdkaeioulm", "бдкаеиоулм")


def sentences(count, seed):
    """Each word has followers of its own, and that alone tells it from the others."""
    grammar, draw = random.Random(0), random.Random(seed)
    followers = {word: grammar.sample(WORDS, 4) for word in WORDS}
    for _ in range(count):
        words = draw.choices(WORDS, range(len(WORDS), 0, -1))
        for _ in range(draw.randint(3, 6)):
            words += draw.choices(followers[words[-1]], [8, 4, 2, 1])
        yield " ".join(words)


def corpora(folder, count):
    other = [line.translate(CYRILLIC) for line in sentences(count, seed=2)]
    first = toy.write(folder, "mono", list(sentences(count, seed=1)), languages=("en",))
    return [Part(first), Part(toy.write(folder, "mono", other, languages=("ru",)))]


def settings(**more):
    return TrainingSettings(
        "en", "ru", "unsupervised", **toy.QUICK | {"vocabulary_size": 500} | more
    )


def test_a_dictionary_is_induced_between_scripts_that_share_no_string():
    other = [line.translate(CYRILLIC) for line in sentences(4000, seed=2)]
    there, back = induce(Language("en", list(sentences(4000, seed=1))), Language("ru", other))
    assert [there.translate(word) for word in WORDS] == [w.translate(CYRILLIC) for w in WORDS]
    assert back.translate("Бал, 42 дом unknown!") == "Bal, 42 dom unknown!"


def test_a_rare_compound_is_translated_by_its_parts():
    lines = [f"foot ball work day {n % 10} football" for n in range(50)] + ["football"] * 50
    language = Language("en", lines)
    assert language.parts("workday") == ("workday",)  # Its second part is too short to trust.
    assert language.parts("footwork") == language.parts("footswork") == ("foot", "work")
    assert language.parts("football") == ("football",)


def test_it_learns_both_directions_from_monolingual_text_alone(tmp_path):
    stages, model = set(), tmp_path / "model"
    request = TrainingRequest(settings(steps=260, pretraining=0.7), corpora(tmp_path, 4000))
    progress = train(request, model, lambda progress: stages.add(progress.stage))
    assert "Back-translating" in stages and progress.round_trip and not progress.warnings
    assert directions(model) == [("en", "ru"), ("ru", "en")]
    latin = list(sentences(60, seed=3))
    texts = {"en": latin, "ru": [line.translate(CYRILLIC) for line in latin]}
    for source, target in directions(model):
        outputs = open_translator(model, source, target).translate(texts[source], Decoding())
        assert sacrebleu.corpus_bleu([each.text for each in outputs], [texts[target]]).score > 70


def test_every_phase_resumes_to_the_same_weights(tmp_path, monkeypatch):
    asked = settings(steps=12, start="aligned+mass", pretraining=0.5, validations=1)
    dev = toy.write(tmp_path, "dev", ["bal dom"], ["бал дом"], languages=("en", "ru"))
    request = TrainingRequest(asked, corpora(tmp_path, 300), dev)
    train(request, tmp_path / "whole")
    monkeypatch.setattr(trainer, "REPORT_SECONDS", 0)
    monkeypatch.setattr(
        trainer.Trainer, "_checkpoint", saving_every_step(trainer.Trainer._checkpoint)
    )
    monkeypatch.setattr(trainer, "SAVE_SECONDS", 0)
    stages = []
    for stop in (2, 5, 9):

        def watch(progress, stop=stop):
            if progress.step == stop:
                stages.append(progress.stage)
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train(request, tmp_path / "stopped", watch)
    assert "Resumed from step 9." in train(request, tmp_path / "stopped").notes
    assert [stage.split()[0] for stage in stages] == ["Pretraining", "Learning", "Back-translating"]
    whole, stopped = (
        load_tensors(ModelFolder(tmp_path / n).weights)[0] for n in ("whole", "stopped")
    )
    assert all(torch.equal(whole[name], stopped[name]) for name in whole)


def saving_every_step(checkpoint):
    def save(self, validates):
        checkpoint(self, validates)
        self._save_at = 0

    return save


def test_a_network_that_copies_gets_a_warning_and_no_round_trip_bleu(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(validation, "_greedy", lambda system, sources: list(sources))
    files = [str(part.corpus.files[0].path) for part in corpora(tmp_path, 200)]
    flags = "--method unsupervised --source-lang en --target-lang ru --start mass --steps 3 --json"
    main(["train", *flags.split(), "--mono", *files, "--out", str(tmp_path / "model")])
    report = json.loads(capsys.readouterr().out)
    assert report["round_trip"] and report["bleu"] == 0
    assert report["warnings"] == [
        "From en to ru: 100% of the outputs copy their source.",
        "From ru to en: 100% of the outputs copy their source.",
    ]


def test_wrong_language_and_collapse_are_told_apart():
    sources = [f"source {n}" for n in range(10)]
    healthy = [f"Ziel {n}" for n in range(10)]
    assert symptoms("X", sources, healthy, [False] * 9 + [True]) == []
    assert symptoms("X", sources, healthy, [False] * 6 + [True] * 4) == [
        "X: 40% of the outputs are in the wrong language."
    ]
    assert symptoms("X", sources, ["Ein Mann."] * 7 + healthy[:3], [False] * 10) == [
        "X: 70% of the outputs are one and the same sentence, “Ein Mann.”."
    ]
    assert symptoms("X", ["same"] * 10, ["gleich"] * 10, [False] * 10) == []


def test_a_token_is_foreign_if_nearly_all_its_uses_are_in_the_other_language():
    counts = np.zeros((2, 104))
    counts[:, 100:] = [[500, 1, 50, 0], [1, 500, 50, 0]]
    assert TokenCounts(counts).foreign(0).nonzero()[0].tolist() == [101]
    assert [TokenCounts(counts).language([token, 102]) for token in (100, 101)] == [0, 1]


def test_the_default_start_suits_the_corpus():
    def start(lines, target="de"):
        asked = TrainingSettings("en", target, "unsupervised", minutes=30)
        return complete(asked, lines, 12 * lines, Hardware(1e11, 2048, 1)).start

    assert [start(145_000), start(391_000_000), start(145_000, "zh")] == ["aligned", "mass", "mass"]


def test_the_longest_back_translations_are_cut_so_that_the_rest_need_little_padding():
    sources = [[100] * (9 + n % 3) + [END] for n in range(40)] + [[100] * 50 + [END]]
    evened = _evened(sources)
    assert evened[:-1] == sources[:-1] and evened[-1] == [100] * 11 + [END]


def test_parallel_text_and_a_missing_language_are_refused(tmp_path):
    request = TrainingRequest(settings(steps=1), corpora(tmp_path, 10))
    pair = toy.write(tmp_path, "pair", ["a"], ["б"], languages=("en", "ru"))
    for wrong in ([*request.parts, Part(pair)], request.parts[:1]):
        with pytest.raises(
            InputError, match="needs monolingual text in en and in ru, and no other"
        ):
            train(replace(request, parts=wrong), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_spelling_finds_cognates_and_the_forms_of_a_stem():
    alike = likeness(["orange", "dog"], ["orangen", "Hund", "собака"])
    assert alike[0, 0] > 0.4 and alike.count_nonzero() == 1
    forms = other_forms(["eine", "einer", "einem", "ein", "einsam", "hund", "hundert"]).to_dense()
    assert forms[1].tolist() == [1, 0, 1, 0, 0, 0, 0]
    assert not forms[3:].any()
