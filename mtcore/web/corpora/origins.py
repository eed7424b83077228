"""What a derived corpus's page says about its lines' origins, and about a selection by ΔP."""

from functools import partial
from typing import Any

import numpy as np

from evalsite.common.languages import language_name
from mtcore.display.charts import Chart, Figure, Palette, label
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table
from mtcore.models import Corpus
from mtcore.nmt.data.origins import Origin
from mtcore.nmt.data.selection import BIN_WIDTH, BINS

_TAGS = {"none": "no tag", "one": "one tag for all synthetic text", "origin": "a tag per origin"}
_LINES_AND_SHARE = (Column("Lines", "count"), Column("Share", "percent"))
_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.8, 0.9, 1.0)


def sections(corpus: Corpus) -> list[Section]:
    if not (corpus.is_ready and corpus.derivation):
        return []
    origins = Section("origins", "Origins", _summary(corpus), [_origins(corpus)])
    return [origins, _selection(corpus)] if corpus.derivation["kind"] == "selection" else [origins]


def _summary(corpus: Corpus) -> str:
    how = corpus.derivation
    names = how["names"]
    lines = "1 line" if corpus.lines == 1 else f"{corpus.lines:,} lines"
    if how["kind"] == "subset":
        return f"{lines} of {names[0]}, drawn at random with seed {how['seed']}."
    if how["kind"] == "mix":
        return f"{lines} from {' and '.join(names)}, with {_TAGS[how['tags']]}."
    if how["kind"] == "translation":
        into = language_name(corpus.languages[0])
        return f"{lines} of {names[0]}, translated into {into}.{_faults(corpus.outcome)}"
    way = f"at random with seed {how['seed']}" if how["kind"] == "split" else "by ΔP"
    share = corpus.origins[1].lines / corpus.lines
    return f"{lines}: {share:.1%} from {names[1]}, chosen {way}, and the rest from {names[0]}."


def _faults(counts: dict[str, int]) -> str:
    texts = {
        "long": "Left out as too long for the model",
        "empty": "Left out as the translation is empty",
        "cut": "Truncated at the length limit",
        "copied": "Copied unchanged",
    }
    return "".join(f" {text}: {counts[key]:,}." for key, text in texts.items() if counts[key])


def _origins(corpus: Corpus) -> Table:
    rows = [
        (x.corpus, x.system or None, _decoding(x), x.tag, x.lines, x.lines / corpus.lines)
        for x in corpus.origins
    ]
    columns = [Column(label) for label in ("Text", "Translated by", "Decoding", "Tag")]
    return Table("origins", "Origins", [*columns, *_LINES_AND_SHARE], rows)


def _decoding(origin: Origin) -> str | None:
    if not (used := origin.provenance.get("decoding")):
        return None
    if "temperature" in used:
        return f"sampled at {used['temperature']:g}"
    return "greedy" if used["beam"] == 1 else f"beam {used['beam']}"


def _selection(corpus: Corpus) -> Section:
    names = corpus.derivation["names"]
    outcome = corpus.outcome
    counts, threshold = outcome["histogram"], outcome["threshold"]
    text = f"No line is taken from {names[1]}."
    if threshold is not None:
        text = f"The threshold is ΔP = {threshold:.3f}. From there up, {names[1]} is taken."
    note = (
        f"Scored by {corpus.derivation['scorer']}. ΔP is 1 where the two translations are equal, "
        f"as they are on {outcome['identical']:,} of the lines."
    )
    if unscored := corpus.lines - sum(counts):
        note += f" Lines that could not be scored, and come from {names[0]}: {unscored:,}."
    draw = partial(_draw, counts, threshold, names)
    chart = Chart("delta-p", "Histogram of ΔP", f"A histogram of ΔP. {text}", draw, (8, 3.2), note)
    examples = [
        _examples(side, f"Just {side} the threshold: {name} is taken", outcome[side], names)
        for side, name in (("above", names[1]), ("below", names[0]))
        if outcome[side]
    ]
    return Section("cut", "Selection by ΔP", text, [chart, *examples, _other_thresholds(corpus)])


def _examples(key: str, title: str, rows: list[list[Any]], names: list[str]) -> Table:
    columns = [Column("ΔP", "number", 3), *(Column(x, "prose") for x in ("Real text", *names))]
    return Table(key, title, columns, rows)


def _other_thresholds(corpus: Corpus) -> Table:
    taken = [sum(corpus.outcome["histogram"][round(t / BIN_WIDTH) :]) for t in _THRESHOLDS]
    rows = [(t, count, count / corpus.lines) for t, count in zip(_THRESHOLDS, taken, strict=True)]
    columns = [Column("Threshold", "number"), *_LINES_AND_SHARE]
    return Table("thresholds", "What other thresholds would take", columns, rows, folded=True)


def _draw(
    counts: list[int], threshold: float | None, names: list[str], figure: Figure, palette: Palette
) -> None:
    axes = figure.subplots()
    top = BINS * BIN_WIDTH
    starts = np.arange(BINS + 1) * BIN_WIDTH
    cut = top + BIN_WIDTH if threshold is None else min(threshold, top + BIN_WIDTH / 2)
    before = np.clip(cut - starts, 0, BIN_WIDTH)  # The bin with the cut in it has both colours.
    below = axes.bar(starts, counts, before, align="edge", color=palette.series[0])
    after = BIN_WIDTH - before
    above = axes.bar(starts + before, counts, after, align="edge", color=palette.series[1])
    line = axes.axvline(cut, color=palette.ink, linestyle="--", linewidth=1.2)
    marks: list[Any] = [below, above, line]
    figure.legend(marks, [*map(label, names), "Threshold"], loc="outside upper right", ncols=3)
    ticks = np.arange(0, top + 0.01, 0.25)
    axes.set_xticks(ticks, [*(f"{tick:g}" for tick in ticks[:-1]), f"≥ {top:g}"])
    axes.set(xlabel="ΔP", ylabel="Lines", xlim=(0, top + 1.5 * BIN_WIDTH))
    axes.locator_params(axis="y", integer=True, nbins=5)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")
