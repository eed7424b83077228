"""Translating and scoring with a converted model."""

import os
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import langcodes
import transformers

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from evalsite.common.processes import cores
from mtcore.nmt.data.lines import tidy
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.pretrained.conversion import QUANTIZATION
from mtcore.nmt.results import AttentionMap, Score, Translation, check_lengths
from mtcore.nmt.settings import Decoding

_BATCH_SENTENCES = 32
# NLLB names the standard variety where the usual code is that of a group of languages.
_VARIETIES = {
    "ar": "arb", "az": "azj", "fa": "pes", "lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm",
    "ne": "npi", "no": "nob", "om": "gaz", "or": "ory", "ps": "pbt", "sq": "als", "sw": "swh",
    "uz": "uzn", "yi": "ydd", "fil": "tgl", "zh": "cmn",
}  # fmt: skip


class PretrainedTranslator:
    def __init__(self, path: Path, source_lang: str, target_lang: str, prompt: str = "") -> None:
        """`prompt` goes before each source. T5 and multilingual Marian models have a default."""
        about = ModelFolder(path).read()
        self._most = about["most_pieces"]
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
            path / "tokenizer", trust_remote_code=False
        )
        self._prefix: list[str] = []
        known, name = self._tokenizer.get_vocab(), about["origin"]
        if about["family"] == "t5":
            source, target = (_language(x).language_name() for x in (source_lang, target_lang))
            prompt = prompt or f"translate {source} to {target}:"
        elif about["family"] == "m2m_100":
            source = _language_token(source_lang, known, name, "source_lang")
            self._tokenizer.src_lang = source.strip("_")
            self._prefix = [_language_token(target_lang, known, name, "target_lang")]
        elif not prompt and any(token.startswith(">>") for token in known):
            prompt = _language_token(target_lang, known, name, "target_lang")
        self._prompt = f"{prompt.strip()} " if prompt else ""
        threads = int(os.environ.get("OMP_NUM_THREADS") or 0) or cores()
        # Batches side by side use the cores better than threads within a batch.
        self._model = ctranslate2.Translator(str(path), inter_threads=threads, intra_threads=1)
        self.provenance = {
            "checkpoint": " at ".join(filter(None, [name, about["revision"]])),
            "weights": about["weights"],
            "quantization": QUANTIZATION,
            **({"prompt": prompt} if prompt else {}),
        }

    def translate(self, texts: Sequence[str], decoding: Decoding) -> list[Translation]:
        if decoding.temperature:
            raise InputError("Only models trained by Evalsite can be sampled.", "temperature")
        sources = self._sources(texts)
        numbers = [n for n, text in enumerate(texts) if text.strip()]
        numbers.sort(key=lambda n: len(sources[n]))
        limits = [min(decoding.limit(len(source)), self._most - 2) for source in sources]
        pending = []
        for start in range(0, len(numbers), _BATCH_SENTENCES):
            batch = numbers[start : start + _BATCH_SENTENCES]
            pending += self._model.translate_batch(
                [sources[n] for n in batch],
                target_prefix=[self._prefix] * len(batch) if self._prefix else None,
                beam_size=decoding.beam,
                length_penalty=decoding.length_penalty,
                max_input_length=0,
                max_decoding_length=max(limits[n] for n in batch) + len(self._prefix),
                return_end_token=True,
                asynchronous=True,
            )
        results = [Translation("")] * len(texts)
        for n, promise in zip(numbers, pending, strict=True):
            tokens = promise.result().hypotheses[0][len(self._prefix) :][: limits[n]]
            ids = self._tokenizer.convert_tokens_to_ids(tokens)
            text = tidy(self._tokenizer.decode(ids, skip_special_tokens=True))
            results[n] = Translation(text, cut=tokens[-1:] != [self._tokenizer.eos_token])
        return results

    def trace(self, text: str, decoding: Decoding) -> tuple[Translation, AttentionMap]:
        note = "Attention is shown only for models trained by Evalsite."
        return self.translate([text], decoding)[0], AttentionMap(note=note)

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Score]:
        split = self._tokenizer.tokenize
        if hasattr(self._tokenizer, "spm_target"):  # Marian has a second model for the target.
            split = lambda text: self._tokenizer.spm_target.encode(text, out_type=str)  # noqa: E731
        tokens = [self._prefix + split(tidy(text)) for text in targets]
        check_lengths(tokens, self._most - 2)
        results = self._model.score_batch(
            self._sources(sources), tokens, max_batch_size=_BATCH_SENTENCES, max_input_length=0
        )
        scores = (result.log_probs[len(self._prefix) :] for result in results)
        return [Score(sum(each), len(each)) for each in scores]

    def _sources(self, texts: Sequence[str]) -> list[list[str]]:
        ids = (self._tokenizer.encode(self._prompt + tidy(text)) for text in texts)
        tokens = [self._tokenizer.convert_ids_to_tokens(each) for each in ids]
        check_lengths(tokens, self._most)
        return tokens


def _language(tag: str) -> langcodes.Language:
    if not langcodes.tag_is_valid(tag):
        raise InputError("A pretrained model needs its source and target language, such as en.")
    return langcodes.get(tag)


def _language_token(tag: str, vocabulary: Container[str], model: str, field: str) -> str:
    """The model's own token for a language: `__de__`, `deu_Latn` or `>>deu<<`."""
    language, short = _language(tag), base_language(tag)
    names = [language.to_alpha3(), *_VARIETIES.get(short, "").split()]
    codes = [f"__{short}__", *(f"{name}_{language.maximize().script}" for name in names)]
    codes += [f">>{name}<<" for name in (short, *names)]
    if code := next((code for code in codes if code in vocabulary), None):
        return code
    raise InputError(f"{model} does not know {language.display_name()}.", field)
