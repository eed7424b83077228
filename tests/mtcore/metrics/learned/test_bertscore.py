import shutil

import bert_score
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from evalsite.common.errors import InputError
from mtcore.metrics.learned.encoders import comparing
from mtcore.metrics.learned.encoders.layers import usual_layer
from tests.mtcore.metrics.learned.scoring import measured
from tests.mtcore.metrics.learned.tiny_models import (
    LONGEST,
    OTHER_REFERENCE,
    OUTPUTS,
    REFERENCE,
    byte_pieces,
    save_encoder,
)
from tests.mtcore.metrics.scoring import run_score, write


def assert_like_the_package(found, model, layer, *references):
    scorer = bert_score.BERTScorer(str(model), layer)
    rows = [[text for text in row if text] for row in zip(*references, strict=True)]
    for name, texts in OUTPUTS.items():
        expected = 100 * scorer.score(texts, rows)[2].numpy()
        assert found[name].segment_scores() == pytest.approx(expected, abs=1e-3)
        assert found[name].score() == pytest.approx(expected.mean(), abs=1e-3)


@pytest.mark.parametrize("family", ["bert", "distilbert", "xlm-roberta", "deberta-v2", "bart"])
@pytest.mark.filterwarnings("ignore:`torch.jit.script`")
def test_it_equals_the_package(tmp_path, family):
    model = save_encoder(tmp_path, family)
    found = measured("bertscore", model, OUTPUTS, REFERENCE, OTHER_REFERENCE)
    assert_like_the_package(found, model, 3, REFERENCE, OTHER_REFERENCE)
    assert "nrefs:var|" in found["good"].signature and "|layer:3|" in found["good"].signature


def test_a_layer_can_be_named(encoder):
    found = measured("bertscore", f"{encoder}#1", OUTPUTS, REFERENCE)
    assert_like_the_package(found, encoder, 1, REFERENCE)
    with pytest.raises(InputError, match="tiny-bert has 4 layers, so there is no layer 5"):
        measured("bertscore", f"{encoder}#5", OUTPUTS, REFERENCE)


def test_roberta_gets_a_space_before_a_text_and_is_cut_where_its_positions_end(tmp_path):
    """transformers 5 ignores how the package asks for the space, so its copy has it built in."""
    ours = save_encoder(tmp_path / "ours", "roberta", tokenizer=byte_pieces())
    spaced = byte_pieces(add_prefix_space=True, model_max_length=LONGEST)
    theirs = save_encoder(tmp_path / "theirs", "roberta", tokenizer=spaced)
    assert_like_the_package(measured("bertscore", ours, OUTPUTS, REFERENCE), theirs, 3, REFERENCE)


def test_the_layers_are_the_packages_and_other_models_follow_their_kin():
    listed = bert_score.utils.model2layers
    assert {name: usual_layer(name, "", 48) for name in listed} == listed
    assert usual_layer("FacebookAI/roberta-large", "roberta", 24) == 17
    assert usual_layer("my-copy", "roberta", 12) == listed["roberta-base"]
    assert usual_layer("my-copy", "bert", 12) == listed["bert-base-multilingual-cased"]
    assert usual_layer("my-copy", "distilbert", 6) == listed["distilbert-base-uncased"]
    assert usual_layer("roberta-large", "roberta", 2) == 2


def test_an_empty_text_scores_nothing_and_a_missing_one_is_left_out(encoder):
    outputs = {"gaps": ["", " \t", None, "Ja", "Ja"]}
    found = measured("bertscore", encoder, outputs, ["Ja", "Ja", "Ja", None, "Ja"])["gaps"]
    assert found.segment_scores() == pytest.approx([0, 0, np.nan, np.nan, 100], 1e-5, nan_ok=True)


def test_texts_that_were_cut_are_counted(encoder):
    reference = [None, "Heute " * 9, *REFERENCE[2:]]
    found = measured("bertscore", encoder, OUTPUTS, reference)
    assert "1 segment whose texts were cut" in found["good"].warnings[0]
    assert "has 2 segments" in found["poor"].warnings[0]
    assert found["poor"].warnings[0].endswith("first number 2")


def test_each_text_is_encoded_once_and_only_a_part_is_held(encoder, encoded, monkeypatch):
    reference = [f"Satz {'ab'[n % 2] * n}" for n in range(1, 13)]
    outputs = {f"s{s}": [f"{text} {'xyz'[s % 3]}" for text in reference] for s in range(16)}
    whole = measured("bertscore", encoder, outputs, reference)
    assert len(encoded) == 1 and len(encoded.pop()) == 4 * 12
    monkeypatch.setattr(comparing, "_BYTES_HELD", 100)
    shares = []
    parts = measured("bertscore", encoder, outputs, reference, progress=shares.append)
    assert sum(map(len, encoded)) == 4 * 12 and max(map(len, encoded)) <= 8
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    for name in outputs:
        assert parts[name].segment_scores() == pytest.approx(whole[name].segment_scores(), 1e-5)


def test_the_revision_follows_a_folders_content_and_not_its_place(encoder, tmp_path):
    def signature(folder):
        return measured("bertscore", folder, {"a": ["Ja"]}, ["Ja"])["a"].signature

    copy = shutil.copytree(encoder, tmp_path / "tiny-bert")
    (copy / "notes.txt").write_text("No part of the model.")
    assert signature(copy) == signature(encoder) and str(tmp_path) not in signature(copy)
    assert signature(save_encoder(copy, seed=1)) != signature(encoder)


def _without_a_layer(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {k: v for k, v in weights.items() if ".layer.1." not in k}, folder / "model.safetensors"
    )


class _RunsCode:
    def __reduce__(self):
        return print, ("The pickle ran.",)


def _as_a_pickle_with_code(folder):
    (folder / "model.safetensors").unlink()
    torch.save({"weight": _RunsCode()}, folder / "pytorch_model.bin")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is neither a folder nor a model’s name"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has no weights"),
        (lambda folder: (folder / "model.safetensors").write_text("x"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokeniser’s files"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "cannot be loaded"),
        (_without_a_layer, "lacks some of its weights, such as encoder.layer.1"),
        (_as_a_pickle_with_code, "holds more than weights"),
    ],
)
def test_a_damaged_model_gives_no_scores(encoder, tmp_path, damage, message):
    damage(copy := shutil.copytree(encoder, tmp_path / "copy"))
    with pytest.raises(InputError, match=message):
        measured("bertscore", copy, OUTPUTS, REFERENCE)


def test_the_command_and_python_give_the_same(encoder, tmp_path):
    import evalsite

    files = [write(tmp_path, f"{name}.de", *texts) for name, texts in OUTPUTS.items()]
    options = ["--ref", write(tmp_path, "ref.de", *REFERENCE), "--target-lang=de"]
    report = run_score(*files, *options, "--metrics=bertscore", f"--model=bertscore={encoder}")
    scores = evalsite.score(
        OUTPUTS, [REFERENCE], target_lang="de", metrics="bertscore", models={"bertscore": encoder}
    )
    for name, own in report["systems"].items():
        assert own["bertscore"]["score"] == pytest.approx(scores.systems.bertscore[name])
        assert own["bertscore"]["signature"] == scores.signatures["bertscore"]
    cut = "BERTScore: poor has 1 segment whose texts were cut to the model’s length: number 3."
    assert report["warnings"] == scores.warnings == [cut]
