"""Opening a translation model of either kind."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language, same_language
from mtcore.nmt import require_extra
from mtcore.nmt.folder import ModelFolder, usual_source_tokens
from mtcore.nmt.results import Translator
from mtcore.nmt.sentences import BySentence
from mtcore.nmt.settings import HUB_NAME


def open_translator(
    path: Path,
    source_lang: str,
    target_lang: str,
    prompt: str = "",
    language_model: Path | None = None,
) -> Translator:
    """The model in one of Evalsite's folders. A language left empty is the model's own.

    A pretrained model gets single sentences, and so does ours where a text is unusually long.
    """
    about = ModelFolder(path).read()
    is_pretrained = about.get("kind") == "pretrained"
    languages = (source_lang, target_lang)
    if not is_pretrained:
        languages = _direction(path, *languages)
    if language_model:
        check_fusion(path, languages[1], language_model)
    if is_pretrained:
        require_extra("ctranslate2", "transformers")
        from mtcore.nmt.pretrained.translator import PretrainedTranslator

        pretrained = PretrainedTranslator(path, *languages, prompt)
        return BySentence(pretrained, languages, is_long=lambda text: True)
    if prompt:
        raise InputError("Only a pretrained model takes a prompt.", "prompt")
    require_extra()
    from mtcore.nmt.decoding.system import TrainedTranslator

    system = TrainedTranslator.load(path, languages[1])
    if language_model:
        system.fuse(TrainedTranslator.load(language_model))
    usual = usual_source_tokens(about)
    return BySentence(system, languages, lambda text: system.vocabulary.count(text) > usual)


def directions(path: Path) -> list[tuple[str, str]]:
    """What a model trained here can be asked for: its default first, and zero-shot pairs last."""
    about = ModelFolder(path).read()
    if about.get("kind") != "translation":
        return []
    trained = [(source, target) for source, target in about["directions"]]
    default = about["settings"]["source_lang"], about["settings"]["target_lang"]
    return list(dict.fromkeys([default, *trained, *crossed(trained)]))


def crossed(trained: Sequence[tuple[str, ...]]) -> list[tuple[str, str]]:
    """From any source that is trained on into any other target, which takes in zero-shot."""
    return [(a[0], b[1]) for a in trained for b in trained if a[0] != b[1] or a == b]


def check_fusion(path: Path, target_lang: str, language_model: Path) -> None:
    model, other = ModelFolder(path), ModelFolder(language_model)
    if model.read().get("kind") != "translation":
        message = "Only a system trained by Evalsite takes a language model."
        raise InputError(message, "language_model")
    if other.read().get("kind") != "language-model":
        raise InputError("The model to fuse is not a language model.", "language_model")
    own = other.read()["settings"]["target_lang"]
    if not same_language(own, target_lang):
        raise InputError(f"The language model is of {own}, not {target_lang}.", "language_model")
    if model.vocabulary.read_bytes() != other.vocabulary.read_bytes():
        message = "The language model has another vocabulary. Train it with the system's."
        raise InputError(message, "language_model")


def _direction(path: Path, *asked: str) -> tuple[str, str]:
    if not (known := directions(path)):
        raise InputError(f"{path} holds a language model, which cannot translate.")
    for form in (str.lower, base_language):  # pt-BR is not pt-PT if the model has both.
        for pair in known:
            if all(not a or form(a) == form(b) for a, b in zip(asked, pair, strict=True)):
                return pair
    wanted = " to ".join(a or b for a, b in zip(asked, known[0], strict=True))
    raise InputError(f"{path} translates {', '.join(map(' to '.join, known))}, not {wanted}.")


def find_model(name: str, cache: Path) -> Path:
    """The folder for what a user typed. A Hugging Face model is converted into `cache` once."""
    path = Path(name)
    if ModelFolder(path).description.exists():
        return path
    if (path / "config.json").exists():
        name = str(path.resolve())
        version = sorted((file.name, file.stat().st_mtime_ns) for file in path.iterdir())
    elif path.exists() or not re.fullmatch(HUB_NAME, name) or path.parent.is_dir():
        kinds = "a model's folder nor a Hugging Face name like google-t5/t5-small"
        raise InputError(f"{name} is neither {kinds}.")
    else:
        version = []
    converted = cache / blake2b(f"{name}{version}".encode(), digest_size=8).hexdigest()
    if not converted.exists():
        require_extra("ctranslate2", "transformers")
        from mtcore.nmt.pretrained.conversion import convert

        convert(name, converted, may_unpickle=True)
    return converted
