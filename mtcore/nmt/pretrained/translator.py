"""Translation models from Hugging Face, converted once and run by CTranslate2 on the CPU.

Only safetensors weights are read and no code of the model's is run, since a pickle is a program.
"""

import hashlib
import os
import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ctranslate2
import langcodes
import transformers
from huggingface_hub import try_to_load_from_cache

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.nmt.data.lines import tidy
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.results import AttentionMap, Score, Translation, check_lengths
from mtcore.nmt.settings import Decoding

_FAMILIES = ("marian", "m2m_100", "t5")  # NLLB is an m2m_100.
_BATCH_SENTENCES = 32
_QUANTIZATION = "int8"
# NLLB names the standard variety where the usual code is that of a group of languages.
_VARIETIES = {
    **{"ar": "arb", "az": "azj", "fa": "pes", "lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm"},
    **{"ne": "npi", "no": "nob", "om": "gaz", "or": "ory", "ps": "pbt", "sq": "als", "sw": "swh"},
    **{"uz": "uzn", "yi": "ydd", "fil": "tgl", "zh": "cmn"},
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")


class _SafeConverter(ctranslate2.converters.TransformersConverter):
    def load_model(self, model_class: Any, name: str, **options: Any) -> Any:
        # A model's index or configuration can still point at a pickle, so the door itself is shut.
        with patch("torch.load", side_effect=OSError("not safetensors")):
            options |= {"use_safetensors": True, "attn_implementation": "eager"}
            return model_class.from_pretrained(name, **options)

    def load_tokenizer(self, tokenizer_class: Any, name: str, **options: Any) -> Any:
        self.tokenizer = tokenizer_class.from_pretrained(name, trust_remote_code=False)
        # M2M-100's tokenizer keeps its language tags apart, where the converter does not look.
        if tags := list(getattr(self.tokenizer, "lang_token_to_id", ())):
            self.tokenizer.add_tokens(tags, special_tokens=True)
        return self.tokenizer


def convert(name: str, out: Path) -> None:
    """Make a model's folder from a Hugging Face name or folder."""
    draft = ModelFolder(out.with_name(f"{out.name}.{os.getpid()}.part"))
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in _FAMILIES:
            raise InputError(
                f"{name} is a {config.model_type} model. Marian, M2M-100, NLLB and T5 can be used."
            )
        converter = _SafeConverter(name)
        out.parent.mkdir(parents=True, exist_ok=True)
        converter.convert(str(draft.path), quantization=_QUANTIZATION, force=True)
        converter.tokenizer.save_pretrained(draft.path / "tokenizer")
        draft.describe(
            {
                "kind": "pretrained",
                "origin": name,
                "revision": _revision(name),
                "weights": _digest(draft.path / "model.bin"),
                "family": config.model_type,
                "most_pieces": getattr(config, "max_position_embeddings", 1024),
            }
        )
        shutil.rmtree(out, ignore_errors=True)
        draft.path.rename(out)
    except (OSError, ValueError) as error:
        cause = str(error).strip().split("\n")[0]
        if "safetensors" in cause:
            cause = "it has no safetensors weights, and pickled ones are never opened."
        raise InputError(f"{name} cannot be loaded as a model: {cause}") from error
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def _revision(name: str) -> str | None:
    """The commit that was fetched, which names its folder in Hugging Face's cache."""
    cached = None if Path(name).exists() else try_to_load_from_cache(name, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()[:16]


class PretrainedTranslator:
    def __init__(self, path: Path, source_lang: str, target_lang: str, prompt: str = "") -> None:
        """`prompt` goes before each source. T5 and multilingual Marian models have a default."""
        about = ModelFolder(path).read()
        self._name, self._most = about["origin"], about["most_pieces"]
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
            path / "tokenizer", trust_remote_code=False
        )
        self._prefix: list[str] = []
        if about["family"] == "t5":
            source, target = (_language(tag).language_name() for tag in (source_lang, target_lang))
            prompt = prompt or f"translate {source} to {target}:"
        elif about["family"] == "m2m_100":
            source = self._code(source_lang, "source_lang")
            self._tokenizer.src_lang = source.strip("_")
            self._prefix = [self._code(target_lang, "target_lang")]
        elif not prompt and any(p.startswith(">>") for p in self._tokenizer.get_vocab()):
            prompt = self._code(target_lang, "target_lang")
        self._prompt = prompt and f"{prompt.strip()} "
        threads = int(os.environ.get("OMP_NUM_THREADS") or 0) or _cores()
        # Batches side by side use the cores better than threads within a batch.
        self._model = ctranslate2.Translator(str(path), inter_threads=threads, intra_threads=1)
        self.provenance: dict[str, Any] = {
            "checkpoint": " at ".join(filter(None, [about["origin"], about["revision"]])),
            "weights": about["weights"],
            "quantization": _QUANTIZATION,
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
        check_lengths(tokens := [*map(self._tokenizer.convert_ids_to_tokens, ids)], self._most)
        return tokens

    def _code(self, tag: str, field: str) -> str:
        """The model's own token for a language: `__de__`, `deu_Latn` or `>>deu<<`."""
        language = _language(tag)
        short, long = base_language(tag), language.to_alpha3()
        names = [long, *_VARIETIES.get(short, "").split()]
        codes = [f"__{short}__", *(f"{name}_{language.maximize().script}" for name in names)]
        codes += [f">>{name}<<" for name in (short, *names)]
        known = self._tokenizer.get_vocab()
        if code := next((code for code in codes if code in known), None):
            return code
        raise InputError(f"{self._name} does not know {language.display_name()}.", field)


def _language(tag: str) -> langcodes.Language:
    if not langcodes.tag_is_valid(tag):
        raise InputError("A pretrained model needs its source and target language, such as en.")
    return langcodes.get(tag)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
