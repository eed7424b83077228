"""Pretrained models: t5-small, and tiny random ones checked against transformers itself."""

import io
import json
import re

import pytest
import sentencepiece
import torch
import transformers

from evalsite.common.errors import InputError
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.settings import Decoding
from tests.mtcore.nmt import toy

SOURCES, TARGETS = toy.sides(3)
SPECIAL = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3}
SIZES = {"d_model": 32, "max_position_embeddings": 64, "init_std": 0.2}
for side in ("encoder", "decoder"):
    SIZES |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 64}


def write_pieces(folder, first, last=()):
    model = io.BytesIO()
    lines = iter(text for pair in toy.pairs(100) for text in pair)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines, model_writer=model, vocab_size=60, model_type="bpe", minloglevel=2
    )
    (folder / "pieces").write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    names = [*first, *map(pieces.id_to_piece, range(3, 60)), *last]
    vocabulary = {name: number for number, name in enumerate(names)}
    (folder / "pieces.json").write_text(json.dumps(vocabulary))
    return str(folder / "pieces"), str(folder / "pieces.json"), vocabulary


def marian(folder):
    pieces, table, vocabulary = write_pieces(folder, ["</s>", "<unk>", ">>deu<<"], ["<pad>"])
    pad = vocabulary["<pad>"]
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = transformers.MarianConfig(vocab_size=pad + 1, **SIZES, **ids)
    model = transformers.MarianMTModel(config)
    model.final_logits_bias[0, pad] = -1e4  # As good as absent, which it is in CTranslate2.
    return model, transformers.MarianTokenizer(pieces, pieces, table), ">>deu<< "


def m2m100(folder):
    pieces, table, vocabulary = write_pieces(folder, SPECIAL)
    tokenizer = transformers.M2M100Tokenizer(table, pieces, src_lang="en", tgt_lang="de")
    config = transformers.M2M100Config(vocab_size=len(vocabulary) + 108, **SIZES)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer, ""


def nllb(folder):
    letters = sorted({*"".join(SOURCES + TARGETS).replace(" ", "▁")})
    vocabulary = SPECIAL | {letter: number for number, letter in enumerate(letters, 4)}
    tokenizer = transformers.NllbTokenizer(vocabulary, [], src_lang="eng_Latn", tgt_lang="deu_Latn")
    config = transformers.M2M100Config(vocab_size=len(tokenizer), **SIZES)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer, ""


def saved(family, folder):
    torch.manual_seed(0)
    model, tokenizer, prompt = family(folder)
    model.eval().save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return model, tokenizer, prompt


@pytest.mark.parametrize("family", [marian, m2m100, nllb])
def test_each_family_scores_as_in_transformers(family, tmp_path, monkeypatch):
    monkeypatch.setattr("mtcore.nmt.pretrained.conversion.QUANTIZATION", "float32")
    model, tokenizer, prompt = saved(family, tmp_path)
    path = find_model(str(tmp_path / "model"), tmp_path / "cache")
    system = open_translator(path, "en", "de")
    for source, target, score in zip(SOURCES, TARGETS, system.score(SOURCES, TARGETS), strict=True):
        inputs = tokenizer(prompt + source, text_target=target, return_tensors="pt")
        scores = model(**inputs).logits.log_softmax(-1).gather(2, inputs["labels"][..., None])
        expected = scores[0, (family is not marian) :]  # The language's tag is given, not chosen.
        assert score.tokens == len(expected)
        assert score.log_probability == pytest.approx(expected.sum().item(), abs=0.01)

    decoding = Decoding(beam=1, max_length=4)
    outputs = system.translate([*SOURCES, ""], decoding)
    assert outputs == [system.translate([text], decoding)[0] for text in [*SOURCES, ""]]
    assert outputs[0].cut and outputs[-1].text == ""
    with pytest.raises(InputError, match="does not know Klingon"):
        open_translator(path, "en", "tlh")


def test_pickles_are_never_opened_and_a_models_code_never_runs(tmp_path):
    model, _, _ = saved(marian, tmp_path)
    folder, mark = tmp_path / "model", tmp_path / "ran"
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="no safetensors weights"):
        find_model(str(folder), tmp_path / "cache")

    index = {"metadata": {}, "weight_map": dict.fromkeys(model.state_dict(), "pytorch_model.bin")}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match="no safetensors weights"):
        find_model(str(folder), tmp_path / "cache")

    (folder / "own.py").write_text(f"open({str(mark)!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="custom code"):
        find_model(str(folder), tmp_path / "cache")
    assert not mark.exists()


def test_t5_small_translates_by_its_name(tmp_path):
    try:
        transformers.AutoConfig.from_pretrained("google-t5/t5-small")
    except OSError:
        pytest.skip("Hugging Face cannot be reached.")
    system = open_translator(find_model("google-t5/t5-small", tmp_path), "en", "de")
    (output,) = system.translate(["The house is wonderful."], Decoding())
    assert (output.text, output.cut) == ("Das Haus ist wunderbar.", False)
    assert re.fullmatch("google-t5/t5-small at [0-9a-f]{40}", system.provenance["checkpoint"])
    assert system.provenance["prompt"] == "translate English to German:"
