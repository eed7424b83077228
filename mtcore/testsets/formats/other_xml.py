"""XML that no reader knows is refused, or its tags would be rated as if they were sentences."""

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.xml_files import parse_xml
from mtcore.testsets.formats.base import Choices, Format, Texts


def _recognises(file: InputFile) -> bool:
    named = file.suffix in (".xml", ".tmx", ".xlf", ".xliff") and not file.is_workbook
    return named or file.head.startswith(("<?xml", "<!DOCTYPE"))


def _read(file: InputFile, choices: Choices) -> Texts:
    root = str(parse_xml(file).tag).rpartition("}")[2]
    raise InputError(f"{file.name} is XML with the root <{root}>, not WMT's XML, TMX or XLIFF.")


FORMAT = Format("other-xml", "XML", _recognises, _read, order=60)
