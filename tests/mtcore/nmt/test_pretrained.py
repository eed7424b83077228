"""Pretrained models: t5-small, and tiny random ones checked against transformers itself."""

import io
import json
import os
import re
import shutil
import socket
from functools import partial

import ctranslate2
import pytest
import sentencepiece
import torch
import transformers

from evalsite.common.errors import InputError
from mtcore.nmt.__main__ import main
from mtcore.nmt.loading import find_model, open_translator
from mtcore.nmt.pretrained.conversion import convert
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


def marian(folder, tokens=(">>deu<<",), **languages):
    pieces, table, vocabulary = write_pieces(folder, ["</s>", "<unk>", *tokens], ["<pad>"])
    pad = vocabulary["<pad>"]
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = transformers.MarianConfig(vocab_size=pad + 1, **SIZES, **ids)
    model = transformers.MarianMTModel(config)
    model.final_logits_bias[0, pad] = -1e4  # As good as absent, which it is in CTranslate2.
    return model, transformers.MarianTokenizer(pieces, pieces, table, **languages), ">>deu<< "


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


class Trap:
    """Unpickling it makes a folder."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return os.mkdir, (str(self.mark),)


@pytest.fixture
def pickled(tmp_path):
    """A model's folder with only pytorch_model.bin."""
    model, _, _ = saved(marian, tmp_path)
    (tmp_path / "model" / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "model" / "pytorch_model.bin")
    return tmp_path / "model"


def test_pickled_weights_are_read_only_with_leave_and_never_as_a_program(pickled, tmp_path):
    out, mark = tmp_path / "out", tmp_path / "ran"
    with pytest.raises(InputError, match="only an administrator or the command line"):
        convert(str(pickled), out, may_unpickle=False)
    assert open_translator(find_model(str(pickled), tmp_path / "cache"), "en", "de").provenance

    names = torch.load(pickled / "pytorch_model.bin")
    index = {"metadata": {}, "weight_map": dict.fromkeys(names, "pytorch_model.bin")}
    (pickled / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match="no safetensors weights"):
        convert(str(pickled), out, may_unpickle=False)

    torch.save({"weight": Trap(mark)}, pickled / "pytorch_model.bin")
    with pytest.raises(InputError, match="holds more than weights"):
        convert(str(pickled), out, may_unpickle=True)

    (pickled / "own.py").write_text(f"open({str(mark)!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (pickled / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="custom code"):
        convert(str(pickled), out, may_unpickle=True)
    assert not mark.exists()


def test_all_of_a_model_comes_from_the_commit_that_is_recorded(pickled, tmp_path, monkeypatch):
    commit, asked = "c" * 40, []

    def hub(name, revision, allow_patterns, ignore_patterns):
        asked.append(revision)
        (snapshot := tmp_path / commit).mkdir(exist_ok=True)
        for pattern in allow_patterns:
            for file in pickled.glob(pattern):
                shutil.copy(file, snapshot)
        return str(snapshot)

    def connect(self, address):
        asked.append(address)
        raise OSError

    monkeypatch.setattr("mtcore.nmt.pretrained.conversion.snapshot_download", hub)
    monkeypatch.setattr(socket.socket, "connect", connect)
    with pytest.raises(InputError, match="only an administrator"):
        convert("someone/model", tmp_path / "out", may_unpickle=False)
    assert not (tmp_path / commit / "pytorch_model.bin").exists()
    asked.clear()
    convert("someone/model", tmp_path / "out", may_unpickle=True)
    assert asked == [None, commit, commit]
    system = open_translator(tmp_path / "out", "en", "de")
    assert system.provenance["checkpoint"] == f"someone/model at {commit}"


def test_a_marian_model_of_one_direction_refuses_another(tmp_path):
    saved(partial(marian, tokens=(), source_lang="gem", target_lang="deu"), tmp_path)
    path = find_model(str(tmp_path / "model"), tmp_path / "cache")
    for source, target in (("en", "de-AT"), ("", "")):
        assert "prompt" not in open_translator(path, source, target).provenance
    with pytest.raises(InputError, match="translates into German, not French"):
        open_translator(path, "en", "fr")


def test_it_runs_on_a_gpu_that_works_and_otherwise_says_why_not(tmp_path, monkeypatch):
    saved(marian, tmp_path)
    path, real = find_model(str(tmp_path / "model"), tmp_path / "cache"), ctranslate2.Translator
    devices = []

    def engine(folder, device="cpu", **options):
        devices.append(device)
        return real(folder, **options)

    def without_cublas(folder, device="cpu", **options):
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
        return real(folder, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr("mtcore.nmt.pretrained.engine.nvidia_cards", lambda: ["Card"])
    monkeypatch.setattr(ctranslate2, "Translator", engine)
    assert open_translator(path, "en", "de").device == "Card." and devices == ["cuda"]
    monkeypatch.setattr(ctranslate2, "Translator", without_cublas)
    device = open_translator(path, "en", "de").device
    assert re.fullmatch("CPU.*The Card is not used: Library libcublas.*cuda extra.", device)


@pytest.fixture(scope="module")
def t5_small(tmp_path_factory):
    try:
        transformers.AutoConfig.from_pretrained("google-t5/t5-small")
    except OSError:
        pytest.skip("Hugging Face cannot be reached.")
    return find_model("google-t5/t5-small", tmp_path_factory.mktemp("cache"))


def test_t5_small_translates_by_its_name(t5_small):
    system = open_translator(t5_small, "en", "de")
    (output,) = system.translate(["The house is wonderful."], Decoding())
    assert (output.text, output.cut) == ("Das Haus ist wunderbar.", False)
    assert re.fullmatch("google-t5/t5-small at [0-9a-f]{40}", system.provenance["checkpoint"])
    assert system.provenance["prompt"] == "translate English to German:"


def test_t5_small_translates_every_sentence_of_a_paragraph(t5_small):
    nouns = ("house", "garden", "street", "city", "book", "school")
    sentences = [f"The {noun} is very old." for noun in nouns]
    system = open_translator(t5_small, "en", "de")
    *alone, whole = system.translate([*sentences, " ".join(sentences)], Decoding(beam=1))
    assert (whole.text, whole.sentences) == (" ".join(each.text for each in alone), 6)


def test_the_command_keeps_the_spacing_and_warns_of_lost_characters(t5_small, monkeypatch, capfd):
    text = "Thank you.  Thank you.\tThank you. 😂\r\nThe <b>house</b> is old.\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
    main(["translate", str(t5_small), "--source-lang=en", "--target-lang=de", "--beam=1"])
    output, warning = capfd.readouterr()
    assert re.fullmatch(r"([^\t\n]+\.)  \1\t\1 😂\n.+\n", output)
    assert "1 of 2 outputs may lack characters that the model cannot read or write" in warning


@pytest.mark.parametrize("direction", [("en", "es"), ("en", "ja"), ("de", "en")])
def test_t5_small_refuses_a_direction_that_it_lacks_unless_it_gets_a_prompt(t5_small, direction):
    with pytest.raises(InputError, match="English to German, English to French, English to Rom"):
        open_translator(t5_small, *direction)
    assert open_translator(t5_small, *direction, prompt="Do:").provenance["prompt"] == "Do:"
