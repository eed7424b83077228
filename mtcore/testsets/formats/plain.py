"""Plain text, one segment a line. A blank line is a segment."""

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Choices, Format, Place, Texts


def _read(file: InputFile, choices: Choices) -> Texts:
    limits.check_shape(file.name, file.text.count("\n"), 0)
    filled = [line for line in file.lines if line.strip()]
    # Nothing says whether these are two references, a source and a reference, or ids and texts.
    if len(filled) > 1 and all("\t" in line.strip() for line in filled):
        raise InputError(
            f"{file.name} has a tab in every line. If it is a table, add a first line that names "
            "its columns, such as source and reference, or refA and refB."
        )
    return Texts([Place()] * len(file.lines), source=file.lines, is_running_text=True)


FORMAT = Format("plain", "Plain text", lambda file: True, _read, order=100)
