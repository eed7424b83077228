"""What an upload's preview says of the segments' notes."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtcore.testsets.formats.base import Texts


@dataclass(frozen=True)
class NotesPreview:
    segments: int
    are_shown: bool  # To raters, of any of the test sets.
    example: str

    def to_json(self) -> dict[str, object]:
        return {"segments": self.segments, "shown": self.are_shown}


def notes_preview(testsets: Sequence[Texts]) -> NotesPreview | None:
    noted = [texts for texts in testsets if any(place.note for place in texts.places)]
    shown = [texts for texts in noted if not texts.has_private_notes]
    notes = [place.note for texts in shown or noted for place in texts.places if place.note]
    return NotesPreview(len(notes), bool(shown), notes[0]) if notes else None
