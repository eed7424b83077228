"""MQM's way of marking an error inside a text: <v>like this</v>."""

import re

_MARK = re.compile("(</?v>)")


def read_marks(marked: str) -> tuple[str, list[tuple[int, int]], bool]:
    """The bare text, each marked stretch in code points, and whether the marks were balanced.

    A stretch that is never closed runs to the end of the text.
    """
    if "v>" not in marked:
        return marked, [], True
    pieces: list[str] = []
    stretches: list[tuple[int, int]] = []
    length, start, balanced = 0, None, True
    for piece in _MARK.split(marked):
        if piece == "<v>":
            balanced = balanced and start is None
            start = length if start is None else start
        elif piece == "</v>":
            balanced = balanced and start is not None
            if start is not None:
                stretches.append((start, length))
            start = None
        else:
            pieces.append(piece)
            length += len(piece)
    if start is not None:
        stretches.append((start, length))
    return "".join(pieces), stretches, balanced and start is None
