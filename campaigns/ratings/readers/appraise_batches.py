"""Appraise's batch file holds no ratings, but tells the score CSV's segments and texts."""

from campaigns.ratings.readers.base import Reader, Reading
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats.appraise_batches import is_batch_file, read_batches


def _read(file: InputFile, reading: Reading) -> None:
    reading.batches.extend(read_batches(file).items)


READER = Reader("appraise-batches", "Appraise batches", is_batch_file, _read, order=10, turn=0)
