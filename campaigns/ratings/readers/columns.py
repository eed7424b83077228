"""The names that other tools give to the ratings table's columns."""

from campaigns.ratings.table import COLUMNS
from mtcore.files.tables import Names

IDENTITY = ("rater", "segment", "system")
APPRAISE_KINDS = {"TGT": "system", "CHK": "repeat", "BAD": "degraded", "REF": "reference"}

NAMES: Names = dict.fromkeys(COLUMNS, ()) | {
    "rater": (
        "rater id", "annotator", "annotator id", "judge", "judge id", "worker id", "worker",
        "evaluator", "translator", "user id", "username", "user",
    ),
    "segment": (
        "global seg id", "segment id", "seg id", "seg", "sid", "segment number", "sentence id",
        "line", "line id",
    ),
    "system": ("system id", "system name", "sys id", "sys", "model", "engine", "condition"),
    "score": ("rating", "raw score", "mqm", "mqm score", "penalty", "esa", "da", "rank"),
    "kind": ("item type",),
    "seconds": ("duration",),
    "document": ("doc", "doc name", "document id", "doc id"),
    "origlang": ("original language",),
    "source": ("src", "source text"),
    "reference": ("ref",),
    "target": ("tgt", "target text", "translation", "output", "hypothesis"),
    "comment": ("comments",),
}  # fmt: skip
