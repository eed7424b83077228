"""The file that tells each line's document, which WMT publishes beside its plain texts."""

from dataclasses import replace

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import is_json
from mtcore.files.tables import InputTable, find_row, table_at
from mtcore.testsets.formats.base import Place, Texts
from mtcore.testsets.formats.headings import is_private_note, known_role, notes_among
from mtcore.testsets.formats.table import media_in, note_in

_FIELDS = ("document", "origlang", "domain")


def read_documents(file: InputFile) -> list[Place]:
    """A place for each line of the texts, a canary included."""
    return _read(file).places


def _read(file: InputFile) -> Texts:
    found = find_row(file, lambda cells: "document" in map(known_role, cells[:50]))
    if found and found[1] == found[0].top[0]:
        return _from_table(table_at(file, found[0], found[1][0]))
    if file.is_workbook or is_json(file):
        raise InputError(f"{file.name} has no column named document or docid.", "documents")
    limits.check_shape(file.name, file.text.count("\n"), 0)
    return Texts([_from_line(file, number, line) for number, line in enumerate(file.lines, 1)])


def _from_table(table: InputTable) -> Texts:
    roles = [known_role(heading) for heading in table.header]
    table.columns = {role: roles.index(role) for role in _FIELDS if role in roles}
    notes = notes_among(table.header, [n for n, role in enumerate(roles) if role == "note"])
    media = [n for n, role in enumerate(roles) if role == "media"]
    places = [
        Place(
            **{role: row.text(role) for role in _FIELDS},
            note=note_in(row, notes),
            media=media_in(row, media),
        )
        for row in table
    ]
    return Texts(places, has_private_notes=any(is_private_note(table.header[n]) for n in notes))


def _from_line(file: InputFile, number: int, line: str) -> Place:
    """A domain and a document, or a document alone."""
    is_spaced = file.suffix == ".docs" and "\t" not in file.head
    cells = [cell.strip() for cell in line.split(None if is_spaced else "\t")]
    if len(cells) > 2 or not any(cells):
        raise file.error(number, "this is not a document's name, or a domain and a name.")
    return Place(cells[-1], domain=cells[0] if len(cells) == 2 else "")


def add_documents(texts: Texts, file: InputFile, source_name: str) -> None:
    """What the file says of a segment wins over what the source says."""
    given = _read(file)
    places = given.places
    texts.has_private_notes |= given.has_private_notes
    if len(places) != len(texts.places):
        counts = f"{len(places):,} segments, but {source_name} has {len(texts.places):,}"
        raise InputError(f"{file.name} names the documents of {counts}.", "documents")
    texts.places = [
        replace(own, **{name: text for name, text in vars(told).items() if text})
        for own, told in zip(texts.places, places, strict=True)
    ]
