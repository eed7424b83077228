import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.files.input_file import InputFile
from mtcore.llm.prompts import DEFAULT_PROMPT, SourceSegment, Wording, term_lines
from mtcore.llm.translating import provenance, translate
from mtcore.management.commands import train
from mtcore.management.endpoint_options import add_endpoint_options, chat_from
from mtcore.nmt.cli import translate as local
from mtcore.nmt.data.lines import read_lines
from mtcore.testsets.documents import read_documents
from mtcore.testsets.formats.base import Place
from mtcore.testsets.glossaries.reading import read_glossary

_ONLY_LOCAL = ("score", "language_model", "top_k", "max_length")
_ONLY_REMOTE = ("prompt_file", "documents", "with_document", "glossary", "max_completion_tokens")


class Command(train.Command):
    cli = local

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_endpoint_options(parser, has_sampling=True)
        add = parser.add_argument_group("the prompt for an endpoint").add_argument
        add("--prompt-file", type=Path, metavar="FILE", help="In place of --prompt, with {source}.")
        add("--documents", type=Path, metavar="FILE", help="Each line’s document, and its note.")
        add("--with-document", action="store_true", help="Show the model each line’s document.")
        add("--glossary", type=Path, metavar="FILE", help="A table or TBX.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["endpoint"]:
            _refuse(options, _ONLY_LOCAL, "does not work with --endpoint")
            _through_endpoint(options)
        else:
            _refuse(options, _ONLY_REMOTE, "needs --endpoint")
            super().handle(*args, **options)


def _refuse(options: dict[str, Any], names: tuple[str, ...], cause: str) -> None:
    if given := [name for name in names if options[name]]:
        raise InputError(f"--{given[0].replace('_', '-')} {cause}.")


def _through_endpoint(options: dict[str, Any]) -> None:
    if not (options["source_lang"] and options["target_lang"]):
        raise InputError("An endpoint needs --source-lang and --target-lang.")
    if options["with_document"] and not options["documents"]:
        raise InputError("--with-document needs --documents, which names each line’s.")
    template = options["prompt"] or DEFAULT_PROMPT
    if options["prompt_file"]:
        template = _opened(options, "prompt_file").text
    languages = language_tag(options["source_lang"]), language_tag(options["target_lang"])
    wording = Wording(*languages, template, options["with_document"])
    # The seed has a default for local models, and some servers refuse one.
    seed = options["seed"] if options["temperature"] or options["no_temperature"] else None
    chat = chat_from(options | {"seed": seed}, options["model"])
    segments, warnings = _segments(options, wording)
    result = translate(chat, wording, segments)
    warnings += result.warnings("line")
    if options["json"]:
        flags = {number: flag for flag, numbers in result.flags.items() for number in numbers}
        rows = [{"text": text, "flag": flags.get(n)} for n, text in enumerate(result.texts, 1)]
        report = provenance(chat, wording, segments, result) | {
            "translations": rows,
            "warnings": warnings,
        }
        local.write(json.dumps(report, ensure_ascii=False, indent=1) + "\n")
    else:
        # A source can hold a line separator other than LF, and its translation then an LF.
        local.write("".join(" ".join((text or "").splitlines()) + "\n" for text in result.texts))
        sys.stderr.writelines(f"Warning: {warning}\n" for warning in warnings)
    if lost := len(result.flags.get("unanswered", [])):
        cause = f"The server did not answer for {lost:,} of the lines, which are empty"
        raise InputError(f"{cause}. Running this again asks only for those.")
    if lost := len(result.flags.get("rejected", [])):  # Else they would be scored as empty.
        raise InputError(f"The server rejected {lost:,} of the lines, which are empty.")


def _segments(options: dict[str, Any], wording: Wording) -> tuple[list[SourceSegment], list[str]]:
    glossary, warnings = None, []
    if options["glossary"]:
        read = read_glossary(_opened(options, "glossary"), wording.source_lang, wording.target_lang)
        glossary, warnings = read.glossary, list(read.warnings)
    lines = list(read_lines(sys.stdin.buffer, "Standard input", options["encoding"]))
    places = [Place()] * len(lines)
    if options["documents"]:
        places = read_documents(_opened(options, "documents"))
        if len(places) != len(lines):
            counts = f"{len(places):,} segments, but standard input has {len(lines):,}"
            raise InputError(f"{options['documents']} names the documents of {counts}.")
    segments = [
        SourceSegment(line, place.document, place.note, term_lines(glossary, line))
        for line, place in zip(lines, places, strict=True)
    ]
    return segments, warnings


def _opened(options: dict[str, Any], name: str) -> InputFile:
    return InputFile.open(str(options[name]), options["encoding"])
