"""Translating and scoring with a converted model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers

from evalsite.common.errors import InputError
from mtcore.nmt.data.lines import tidy
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.pretrained.directions import direction_for
from mtcore.nmt.pretrained.engine import open_engine
from mtcore.nmt.results import AttentionMap, Score, Translation, check_lengths
from mtcore.nmt.settings import Decoding

_BATCH_SENTENCES = 32


class PretrainedTranslator:
    def __init__(self, path: Path, source_lang: str, target_lang: str, prompt: str = "") -> None:
        """`prompt` goes before each source. T5 and multilingual Marian models have a default."""
        about = ModelFolder(path).read()
        self._most = about["most_pieces"]
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
            path / "tokenizer", trust_remote_code=False
        )
        direction = direction_for(about, self._tokenizer, source_lang, target_lang, prompt)
        self._prefix: list[str] = []
        if direction.target_token:
            self._tokenizer.src_lang, self._prefix = direction.source_code, [direction.target_token]
        self._prompt = f"{direction.prompt.strip()} " if direction.prompt else ""
        self._model, self.device = open_engine(path)
        self.provenance = {
            "checkpoint": " at ".join(filter(None, [about["origin"], about["revision"]])),
            "weights": about["weights"],
            "quantization": self._model.compute_type.partition("_")[0],
        }
        if direction.prompt:
            self.provenance["prompt"] = direction.prompt
        if direction.target_token:
            self.provenance["codes"] = f"{direction.source_code} to {self._prefix[0].strip('_')}"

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
            is_cut = tokens[-1:] != [self._tokenizer.eos_token]
            unknown = self._tokenizer.unk_token in (*sources[n], *tokens)
            results[n] = Translation(text, is_cut, unknown=unknown)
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
