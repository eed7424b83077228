"""The section that sets the systems of each pair against each other."""

from functools import partial

from campaigns.results.estimates.shared_screens import as_compared, is_contrastive
from campaigns.results.figures import Estimates, Pair, Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import drawings
from campaigns.results.sections.tables import interval, of_pairs, table_of
from campaigns.results.stats.preferences import Position, position_preference, preferences
from campaigns.results.wording import number, p_in_brackets
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Starred, Table
from mtcore.metrics.verdict import is_significant
from mtcore.scoring.verdict_table import OFF_CENTRE

_MOST_BARS = 6
_LARGEST_MATRIX = 24
_PAIR = {"a": Column("A"), "b": Column("B")}
_ANSWERS = {True: "yes", False: "no", None: None}


def add_pairs(results: Results, rating_set: RatingSet, estimates: Estimates) -> None:
    pairs, protocol = estimates.pairs, rating_set.protocol
    if not pairs:
        return
    section = Section("pairs", "Head to head", parts=[_verdicts(estimates, rating_set)])
    if len(estimates.systems) > 2:
        section.parts += _matrix(estimates, rating_set)
    section.parts += _outcomes(pairs)
    # In a file, a position is only the order of its columns.
    if rating_set.design.collected_here and (protocol.side_by_side or is_contrastive(rating_set)):
        compared = as_compared(rating_set)
        real = compared[compared.kind == "system"]
        results.figures.position = position_preference(preferences(real, protocol.sign))
        section.text = _position_sentence(results.figures.position)
    results.sections.append(section)


def _position_sentence(position: Position | None) -> str:
    if position is None:
        return "Too few screens have changed sides to tell whether raters favour a position."
    counts = (
        f"the earlier (left) text won on {position.first:,} screens and the later (right) one "
        f"on {position.second:,}{p_in_brackets(position.p)}"
    )
    if is_significant(position.p):
        return f"Raters favour a position: {counts}. Positions rotate, so no system gains."
    return f"Raters show no preference for a position: {counts}."


def _verdicts(estimates: Estimates, rating_set: RatingSet) -> Table:
    is_of_one_document = estimates.is_of_one_document
    claims = {"new": Column("Significant")}
    basis = "take segments as independent"
    if rating_set.has_documents:
        claims = {"here": Column("On this test set"), "new": Column("For new documents")}
        basis = f"are for {'this test set' if is_of_one_document else 'new documents like these'}"
    columns = _PAIR | {"ahead": Column("Ahead")} | claims
    columns |= {
        "difference": Column("A − B", "number"),
        "range": Column(estimates.interval, "number", is_range=True),
        "p": Column("p", "p"),
    }
    note = (
        f"“Yes” means that the system ahead is better. The interval and p {basis}, and allow for "
        "the number of pairs."
    )
    if rating_set.has_documents and not is_of_one_document:
        note += f" {OFF_CENTRE}"
    if any(pair.difference is None for pair in estimates.pairs):
        note += " Two systems without a difference cannot be compared."
    rows = (_row(pair, is_of_one_document) for pair in estimates.pairs)
    return of_pairs(table_of("pairs", "The verdict on each pair", columns, rows, note))


def _row(pair: Pair, is_of_one_document: bool) -> dict[str, object]:
    row = vars(pair) | {"here": _ANSWERS[pair.on_this_test_set], "new": _ANSWERS[pair.confirmed]}
    if pair.difference is None:
        return row | {"here": "not tested", "new": "not tested"}
    row["ahead"] = {pair.a: "A", pair.b: "B", None: None}[pair.ahead]
    if is_of_one_document:
        return row | {
            "range": interval(pair.test_set_low, pair.test_set_high),
            "p": pair.test_set_p,
        }
    return row | {"range": interval(pair.low, pair.high), "p": pair.p_holm}


def _outcomes(pairs: list[Pair]) -> list[Part]:
    met = [pair for pair in pairs if pair.n]
    if not met:
        return []
    columns = [*_PAIR.values(), *(Column(s, "percent", 0) for s in ("A better", "Same", "A worse"))]
    rows = [[pair.a, pair.b, *pair.shares, pair.n] for pair in met]
    counted = "judgements side by side" if met[0].by_segment else "segments that both were rated on"
    title = "How often each system was better"
    columns.append(Column("n", "count"))
    table = of_pairs(Table("outcomes", title, columns, rows, f"Of the n {counted}."))
    if len(pairs) > _MOST_BARS:
        return [table]
    bars = [(pair.a, pair.b, pair.better, pair.same, pair.worse) for pair in met]
    alt = "For each pair, how often each system was better, and how often they were the same."
    draw, size = partial(drawings.shares, bars), (8, 0.5 + 0.45 * len(bars))
    return [Chart("shares", "Better, same, worse", alt, draw, size), table]


def _matrix(estimates: Estimates, rating_set: RatingSet) -> list[Part]:
    protocol = rating_set.protocol
    names = [system.name for system in estimates.systems]
    cells: dict[tuple[str, str], Starred] = {}
    for pair in estimates.pairs:
        if pair.difference is not None:
            cells[pair.a, pair.b] = Starred(pair.difference, _stars(pair, pair.a))
            cells[pair.b, pair.a] = Starred(-pair.difference, _stars(pair, pair.b))
    if not cells:
        return []
    stars = "** The row is significantly better."
    if rating_set.has_documents:
        stars = "* The row is better on this test set. ** That is confirmed for new documents."
    note = f"The row’s adjusted {protocol.score_name} less the column’s. {stars}"
    top = names[:_LARGEST_MATRIX]
    largest = max(cells.values()) or 1
    shades = {at: protocol.sign * cell / largest for at, cell in cells.items()}
    digits = 2 if largest < 10 else 1 if len(top) <= 14 else 0
    texts = {at: number(cell, digits) + cell.mark for at, cell in cells.items()}
    chart = Chart(
        "head-to-head",
        "Pairwise comparisons",
        "A matrix of each system against each other. The table below has the figures.",
        partial(drawings.matrix, top, shades, texts),
        size=(min(3 + 0.7 * len(top), 10.5), min(1.4 + 0.36 * len(top), 9)),
        note=note if top == names else f"{note} The best {len(top)} systems.",
    )
    columns = [Column("System"), *(Column(name, "number") for name in names)]
    rows = [[a, *(cells.get((a, b)) for b in names)] for a in names]
    title = "Differences between the systems"
    return [chart, Table("matrix", title, columns, rows, note, most_shown=len(rows), folded=True)]


def _stars(pair: Pair, row: str) -> str:
    if row == pair.verdict:
        return "**"
    return "*" if row == pair.ahead and pair.on_this_test_set else ""
