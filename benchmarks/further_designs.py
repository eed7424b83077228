"""The parts of `benchmarks.calibration` for post-editing, goals and the planner."""

from collections.abc import Iterator

from campaigns.results.stats.power import Outlook
from mtcore.display.tables import Column, Table
from tests.campaigns.goals import guided, on_pages, simulated
from tests.campaigns.goals.on_pages import FEW_LONG, UNEVEN, Case
from tests.campaigns.goals.promises import confirmed_share
from tests.campaigns.results import simulated_translators
from tests.campaigns.results.simulated import ONE_LONG_DOCUMENT
from tests.campaigns.results.simulated_translators import Study

_UNEVEN = (3, 5, 8, 20, 4, 6, 12, 2, 9)
_SAVING = 0.35  # In log seconds, so 30% less time: about what Toral et al. (2018) found.
_SHARES = (0.12, 0.3)  # Budgets of the goals that a metric guides.
_STUDIES = {
    "6 translators": Study(),
    "2 translators": Study(2),
    "4 translators, 20 segments, own gains of 0.4": Study(4, documents=(20,), own_gain=0.4),
    "8 translators, half of whom drop out": Study(8, dropouts=True),
    "12 translators, 4 conditions": Study(12, 4),
    "8 translators, 4 documents, luck": Study(8, documents=(15,) * 4, named=True, luck=0.15),
    "12 translators, a document of 60 and 8 of 3, luck": Study(
        12, documents=(60, *[3] * 8), named=True, own_gain=0.05, luck=0.2
    ),
    "6 translators, 3 conditions, 9 whole documents, luck": Study(
        6, 3, _UNEVEN, named=True, by_document=True, own_taste=0.1, luck=0.15
    ),
    "8 translators, each of 32 documents done once, luck": Study(
        8, documents=(10,) * 32, named=True, by_document=True, per_segment=1, luck=0.1
    ),
    "6 translators with one condition each": Study(confounded=True),
}
_MODELS = {
    "Scores of 0 to 100": simulated.direct,
    "Scores of 0 to 6": simulated.short_scale,
    "MQM penalties": simulated.penalties,
    "MQM, few major errors against many minor": simulated.unlike_penalties,
}
_GOALS = {  # Documents' sizes, systems, and a system's luck on a document.
    "10 documents of 40, luck 4": ((40,) * 10, 2, 4),
    "10 documents of 150, luck 4": ((150,) * 10, 2, 4),
    "10 documents of 40, luck 12": ((40,) * 10, 2, 12),
    "4 documents of 100, luck 4": ((100,) * 4, 2, 4),
    "30 documents of 30, luck 4": ((30,) * 30, 2, 4),
    "A document of 120 and 8 of 5, luck 8": (ONE_LONG_DOCUMENT, 2, 8),
    "10 documents of 40, luck 8, 5 systems": ((40,) * 10, 5, 8),
}
_PAGES = {
    "40 documents of 10, no luck": Case((10,) * 40, luck=0),
    "88 documents of 1 to 70, luck 4": Case(UNEVEN),
    "The same, luck 12": Case(UNEVEN, luck=12),
    "The same, luck 4, in stretches of 10": Case(UNEVEN, stretch=10),
    "The same, whole, better on short ones and worse on long ones": Case(UNEVEN, tilt=15),
    "3 documents of 100 and 300 of 1, likewise": Case(FEW_LONG, tilt=10),
    "8 documents of 60, luck 4": Case((60,) * 8),
    "The same, in stretches of 10": Case((60,) * 8, stretch=10),
    "88 documents of 1 to 70, luck 4, 7 systems": Case(UNEVEN, systems=7),
}
_PLANS = {  # With the difference to detect.
    "No documents": (Outlook(25, 0, 2), 5),
    "100 documents of 10": (Outlook(25, 4, 2, (10,) * 100), 5),
    "The same, drawn whole": (Outlook(25, 4, 2, (10,) * 100, by_document=True), 5),
    "10 documents of 100": (Outlook(25, 4, 2, (100,) * 10), 7),
    "4 documents of 40, and more like them": (Outlook(25, 4, 2, (40,) * 4), 5),
    "A document of 120 and 8 of 5": (Outlook(25, 4, 2, ONE_LONG_DOCUMENT), 12),
    "The same, luck 8": (Outlook(25, 8, 2, ONE_LONG_DOCUMENT), 18),
    "6 documents of 100, 5 systems": (Outlook(25, 4, 5, (100,) * 6), 12),
}


def post_editing(runs: int) -> Iterator[Table]:
    rows = []
    for name, study in _STUDIES.items():
        false = simulated_translators.claims(study, runs)
        true = simulated_translators.claims(study, max(runs // 4, 1), _SAVING)
        rows.append([name, *false, *true])
    shares = ("False: confirmed", "On this test set", "Power: confirmed", "On this test set")
    note = (
        "With luck, equal conditions do differ on this test set. Power has a quarter of the runs."
    )
    yield Table(
        "post-editing", f"Post-editing, {runs:,} studies each", _columns(*shares), rows, note
    )


def goals(runs: int) -> Iterator[Table]:
    rows = []
    for name, (sizes, systems, luck) in _GOALS.items():
        false = simulated.claims(sizes, [0] * systems, luck, runs)
        lead = (sizes, [10] + [0] * (systems - 1), luck)
        true, _ = simulated.claims(*lead, max(runs // 4, 1))
        rows.append([name, *false, true, simulated.used(*lead, max(runs // 20, 1))])
    shares = ("False: confirmed", "On this test set", "A lead of 10: confirmed", "Ratings used")
    note = "With luck, equal systems do differ on this test set. The lead has fewer runs."
    yield Table("goals", f"Goals on documents, {runs:,} each", _columns(*shares), rows, note)


def pages(runs: int) -> Iterator[Table]:
    rows = []
    for name, case in _PAGES.items():
        count = runs if case.systems == 2 else max(runs // 4, 1)
        true = on_pages.claims(case, max(count // 4, 1), lead=10)
        rows.append([name, *on_pages.claims(case, count), true[0]])
    shares = ("False: confirmed", "On this test set", "By segments", "A lead of 10: confirmed")
    note = "The lead has a quarter of the runs, and so do more than two systems."
    yield Table("pages", f"Goals on whole pages, {runs:,} each", _columns(*shares), rows, note)


def first_guess(runs: int) -> Iterator[Table]:
    count = max(runs // 4, 1)
    rows = [["Two equal systems, one favoured", *guided.false_winners(count)]]
    columns = _columns("Decided", "The favourite leads")
    yield Table("favoured", f"Goals with a biased metric, {count:,} each", columns, rows)
    rows = [[f"{share:.0%} of the ratings", *guided.best_found(share, count)] for share in _SHARES]
    columns = _columns("No metric", "A good metric", "One that puts the best last")
    yield Table("guided", f"The best of ten systems is found, {count:,} each", columns, rows)


def looks(runs: int) -> Iterator[Table]:
    """Equal systems without documents, with a look after every rating."""
    for systems, segments, campaigns in ((2, 2000, 2 * runs), (6, 500, max(runs // 2, 1))):
        rows = [
            [name, *simulated.false_verdicts(model, systems, campaigns, segments)]
            for name, model in _MODELS.items()
        ]
        columns = _columns("False winner", "Any false verdict", "By a t-test")
        yield Table("looks", f"Goals of {systems} systems, {campaigns:,} each", columns, rows)


def planner(runs: int) -> Iterator[Table]:
    rows = []
    for name, (outlook, difference) in _PLANS.items():
        segments = outlook.segments_needed(difference, 0.8)
        rows.append(
            [name, confirmed_share(outlook, segments, difference, runs), difference, segments]
        )
    columns = [*_columns("Confirmed"), Column("Difference", "count"), Column("Segments", "count")]
    yield Table("planner", f"Plans for a power of 80%, {runs:,} campaigns each", columns, rows)


def _columns(*shares: str) -> list[Column]:
    return [Column("Design"), *(Column(name, "percent") for name in shares)]


PARTS = {"post-editing": post_editing, "goals": goals, "looks": looks, "planner": planner}
PARTS |= {"pages": pages, "first-guess": first_guess}
