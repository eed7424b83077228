"""Plain text, one segment a line. A blank line is a segment."""

from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.base import Choices, Format, Place, Texts


def _read(file: InputFile, choices: Choices) -> Texts:
    limits.check_shape(file.name, file.text.count("\n"), 0)
    return Texts([Place()] * len(file.lines), source=file.lines)


FORMAT = Format("plain", "Plain text", lambda file: True, _read, order=100)
