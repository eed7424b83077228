"""Finds where today's answer departs from the one that a release gave."""

import math

SENTENCES = {
    *("advice", "caveats", "conclusion", "detail", "findings", "methods", "note", "summary"),
    *("title", "warnings"),
}


def differences(released, today, where=""):
    """A line for each value that was lost or changed. Today's objects may have further keys."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            if key in today:
                yield from differences(value, today[key], f"{where} > {key}")
            else:
                yield f"{where} > {key} is missing"
    elif isinstance(released, list) and isinstance(today, list):
        if len(released) != len(today):
            yield f"{where} had {len(released)} entries, and has {len(today)}"
        for index, pair in enumerate(zip(released, today, strict=False)):
            yield from differences(*pair, f"{where} > {index}")
    elif not _is_same(released, today):
        yield f"{where} was {released!r}, and is {today!r}"


def _is_same(released, today):
    if isinstance(released, float) and isinstance(today, float):
        # Sums that are taken in another order differ in their last digits.
        return math.isclose(released, today, rel_tol=1e-7, abs_tol=1e-9)
    return released == today


def without_sentences(value):
    """The figures and names alone, since a later release may reword what it says about them."""
    if isinstance(value, dict):
        return {
            key: without_sentences(entry)
            for key, entry in value.items()
            if not (key in SENTENCES and _is_text(entry))
        }
    if isinstance(value, list):
        return [without_sentences(entry) for entry in value]
    return value


def _is_text(value):
    entries = value if isinstance(value, list) else [value]
    return all(isinstance(entry, str) for entry in entries)
