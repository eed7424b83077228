"""Finds what would make a step fail, by working out what each earlier one will have made."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from campaigns.studies import comparison_checks
from campaigns.studies.actions import settings_in, training_of
from campaigns.studies.expected import Expected, ExpectedCorpus, ExpectedModel
from campaigns.studies.inputs import (
    check_paths,
    existing,
    existing_output,
    no_such_output,
    read_output,
    read_step_glossary,
    read_testset,
)
from campaigns.studies.metric_checks import check_metrics
from campaigns.studies.recipes.keys import Mistakes, Values, blaming, mistake, noting
from campaigns.studies.recipes.kinds import KINDS
from campaigns.studies.recipes.recipe import Recipe, Step
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.files.input_file import check_encoding
from mtcore.models import Corpus
from mtcore.nmt import require_extra
from mtcore.nmt.data.request import check_inheritance
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import crossed, directions
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import HUB_NAME, CleaningRules, Decoding, settings_from
from mtcore.testsets.formats.base import Column
from mtcore.testsets.saving import all_texts


def check_recipe(recipe: Recipe, project: Project, may_name_paths: bool) -> None:
    """Reports the first mistake of each step, except of those that build on a faulty one."""
    expected = Expected(project, recipe)
    lines: list[str] = []
    for step in recipe.steps.values():
        if all(name in expected for name in step.inputs):
            with noting(lines), blaming(step.key, KINDS[step.kind].keys):
                check_paths(step, may_name_paths)
                if step.kind == "score":
                    check_metrics(step, recipe, may_name_paths)
                expected[step.name] = _CHECKS[step.kind](step, expected)
    if lines:
        raise Mistakes(*dict.fromkeys(lines))


def _source_of(step: Step, expected: Expected, *keys: str) -> Any:
    """An input step has one source. Returns the project's row, if that is the one."""
    if len([key for key in (*keys, "existing") if step.values.get(key)]) != 1:
        raise InputError(f"Give one of {', '.join(keys)} and existing.")
    extra = set(step.values) - {"existing", "title", "testset"}
    if "existing" in step.values and extra:
        raise InputError("What the project has already is taken as it is.", min(extra))
    return existing(expected.project, step)


def _prepare(step: Step, expected: Expected) -> ExpectedCorpus:
    if row := _source_of(step, expected, "files"):
        is_translation = row.derivation.get("kind") == "translation"
        text = row.derivation["inputs"][0] if is_translation and row.source_lang else None
        real = not any(origin.system for origin in row.origins)
        return ExpectedCorpus(row.languages, row.lines, real, text, row.pk)
    given = step.values
    if len(given["files"]) > 2:
        raise InputError("A corpus is one file or an aligned pair. A mix joins more.", "files")
    if len(given.get("languages", ())) != len(given["files"]):
        raise InputError('Name the language of each file, like ["de"].', "languages")
    settings_from(CleaningRules, given)
    check_encoding(given.get("encoding", ""))
    return ExpectedCorpus(tuple(given["languages"]))


def _testset(step: Step, expected: Expected) -> Any:
    if row := _source_of(step, expected, "source"):
        return all_texts(row)
    texts = read_testset(step.values, step.key)
    read_step_glossary(step.values, texts, step.key)
    return texts


def _output(step: Step, expected: Expected) -> Column:
    _source_of(step, expected, "file")
    texts = expected[step.values["testset"]]
    if "file" in step.values:
        with blaming(f"{step.key}.file"):
            return read_output(texts, step.values)[0]
    if testset := existing(expected.project, expected.steps[step.values["testset"]]):
        return existing_output(testset, step).texts
    held = texts.references | texts.outputs  # In the test set's own file.
    if step.values["existing"] not in held:
        raise no_such_output(step, held)
    return held[step.values["existing"]]


def _model(step: Step, expected: Expected) -> ExpectedModel:
    row = _source_of(step, expected, "folder", "pretrained")
    given = step.values
    path = row.path if row else None
    if "folder" in given:
        path = Path(given["folder"])
    require_extra()
    if path and (settings := settings_in(path)):
        folder = ModelFolder(path)
        if not folder.weights.exists():
            raise InputError(f"{path} has no weights yet.", "folder")
        if folder.progress.exists() and not RunProgress.load(folder).finished:
            raise InputError(f"{path} is not finished. Resume its training first.", "folder")
        if "prompt" in given:
            raise InputError("Only a pretrained model takes a prompt.", "prompt")
        return ExpectedModel(directions(path), settings, folder.vocabulary.read_bytes())
    require_extra("ctranslate2", "transformers")
    if path and not any((path / name).exists() for name in ("config.json", "model.json")):
        raise InputError(f"{path} is not a model's folder.", "folder")
    if not (path or re.fullmatch(HUB_NAME, given["pretrained"])):
        raise InputError("Give the owner and the name, as in google-t5/t5-small.", "pretrained")
    return ExpectedModel([row.languages if row else (given["source_lang"], given["target_lang"])])


def _sample(step: Step, expected: Expected) -> ExpectedCorpus:
    given = expected.given(step)
    corpus, language = given["corpus"], given.get("language")
    if language and language not in corpus.languages:
        raise InputError(f"The corpus has no side in {language}.", "language")
    lines = given.get("lines", corpus.lines)
    if corpus.lines and lines > corpus.lines:
        raise InputError(f"The corpus has only {corpus.lines:,} lines.", "lines")
    return ExpectedCorpus((language,) if language else corpus.languages, lines, corpus.is_real)


def _train(step: Step, expected: Expected) -> ExpectedModel:
    require_extra()
    given, names = expected.given(step), step.values
    for number, (use, named) in enumerate(zip(given["corpora"], names["corpora"], strict=True), 1):
        at = f"{step.key}.corpora[{number}]"
        if len(use.get("span", (0, 1))) != 2:
            raise mistake(f"{at}.span", "Give its start and its end, like [0, 0.5].")
        if "tag" in use and len(use["corpus"].languages) == 1:
            raise mistake(f"{at}.tag", "A tag starts a source, and this corpus has none.")
        if named["corpus"] == names.get("dev"):
            raise InputError("A corpus cannot be both trained and validated on.", "dev")
        use["corpus"] = _stand_in(named["corpus"], use["corpus"], number)
    training = training_of(step.name, given)
    settings, dev = training.settings, given.get("dev")
    if dev and not set(settings.languages) <= set(dev.languages):
        languages = " and ".join(settings.languages)
        raise InputError(f"The validation text must be in {languages}.", "dev")
    dev = _stand_in(names["dev"], dev, 0) if dev else None
    orphan = replace(settings, inherit=None, freeze=None) if "parent" in given else settings
    request = replace(training, settings=orphan, dev=dev, parent=None, vocabulary=None).request()
    request.check()
    pairs = [settings.languages, *crossed(request.directions)] if settings.translates else []
    return _with_inheritance(ExpectedModel(list(dict.fromkeys(pairs)), settings, step.name), given)


def _stand_in(name: str, corpus: ExpectedCorpus, pk: int) -> Corpus:
    """A row that is never saved, so that training's own checks can be asked."""
    source_lang = corpus.languages[0] if len(corpus.languages) == 2 else ""
    target_lang = corpus.languages[-1]
    return Corpus(pk=pk, name=name, source_lang=source_lang, target_lang=target_lang, lines=1)


def _with_inheritance(model: ExpectedModel, given: Values) -> ExpectedModel:
    parent, lender = given.get("parent"), given.get("vocabulary")
    for key, other in (("parent", parent), ("vocabulary", lender)):
        if other and not other.settings:
            raise InputError("Only a model that Evalsite trained can be built on.", key)
    if parent and lender and parent.vocabulary != lender.vocabulary:
        raise InputError("The parent's embeddings belong to its own vocabulary.", "vocabulary")
    assert model.settings
    if parent:
        if model.settings.preset and not parent.settings.preset:
            raise InputError("The parent's size is left open. Give it this preset too.", "preset")
        check_inheritance(model.settings, parent.settings)
        model = replace(model, settings=replace(model.settings, preset=parent.settings.preset))
    return replace(model, vocabulary=(parent or lender or model).vocabulary)


def _back_translate(step: Step, expected: Expected) -> ExpectedCorpus:
    given = expected.given(step)
    model, corpus = given["model"], given["corpus"]
    model.check_decoding(settings_from(Decoding, given))
    ways = [
        (side, target)
        for side in corpus.languages
        for source, target in model.directions
        if same_language(side, source)
        and same_language(side, given.get("source_lang", side))
        and same_language(target, given.get("target_lang", target))
    ]
    if not ways:
        have = " and ".join(corpus.languages)
        raise InputError(f"It translates {model}, which does not fit this text in {have}.", "model")
    if len(ways) > 1:
        raise InputError(f"The model translates {model}. Name both languages.", "source_lang")
    read, written = ways[0]
    if given.get("monolingual"):
        return ExpectedCorpus((written,), corpus.lines, False)
    return ExpectedCorpus((written, read), corpus.lines, False, corpus.row or step.values["corpus"])


def _split(step: Step, expected: Expected) -> ExpectedCorpus:
    given = expected.given(step)
    first, second = given["first"], given["second"]
    if not first.translation_of:
        raise InputError("This is not a back-translation.", "first")
    if (first.translation_of, first.languages) != (second.translation_of, second.languages):
        raise InputError("This is not a back-translation of the first one's text.", "second")
    if step.values["first"] == step.values["second"]:
        raise InputError("This is the first one again.", "second")
    return ExpectedCorpus(first.languages, first.lines, False)


def _select(step: Step, expected: Expected) -> ExpectedCorpus:
    corpus = _split(step, expected)
    given = expected.given(step)
    if ("threshold" in given) == ("share" in given):
        raise InputError("Give either a threshold or a share.", "threshold")
    if scorer := given.get("scorer"):
        scorer.check_direction(corpus.languages[::-1], "scorer")
    return corpus


def _mix(step: Step, expected: Expected) -> ExpectedCorpus:
    corpora = expected.given(step)["corpora"]
    real = all(corpus.is_real for corpus in corpora)
    languages = corpora[0].languages
    if len(set(step.values["corpora"])) < len(corpora):
        raise InputError("A corpus is named twice.", "corpora")
    if any(sorted(corpus.languages) != sorted(languages) for corpus in corpora):
        raise InputError("These corpora are in different languages.", "corpora")
    if step.values["tags"] != "none" and (real or len(languages) == 1):
        raise InputError('Only synthetic sources are tagged. Give tags = "none".', "tags")
    # A mix is turned so that its synthetic side is the source.
    turned = {corpus.languages for corpus in corpora if not corpus.is_real} == {languages[::-1]}
    return ExpectedCorpus(languages[::-1] if turned else languages, None, real)


def _translate(step: Step, expected: Expected) -> None:
    given = expected.given(step)
    model, texts, fused = given["model"], given["testset"], given.get("language_model")
    model.check_decoding(settings_from(Decoding, given))
    model.check_direction((texts.source_lang, texts.target_lang), "model")
    if "fusion" in given and not fused:
        raise InputError("Name the language_model to fuse.", "fusion")
    if fused:
        fused.check_models_language(texts.target_lang, "language_model")
        if fused.vocabulary != model.vocabulary:
            advice = f'Train it with vocabulary = "{step.values["model"]}".'
            raise InputError(f"It needs the system's tokens. {advice}", "language_model")


_CHECKS: dict[str, Callable[[Step, Expected], Any]] = {
    "prepare": _prepare,
    "testset": _testset,
    "model": _model,
    "sample": _sample,
    "train": _train,
    "back-translate": _back_translate,
    "split": _split,
    "select": _select,
    "mix": _mix,
    "translate": _translate,
    "output": _output,
    "score": comparison_checks.score,
    "campaign": comparison_checks.campaign,
}
