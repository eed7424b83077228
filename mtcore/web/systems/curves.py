"""The panel that shows a training run, on its job's page and on its model's."""

from functools import partial
from typing import Any

from mtcore.display.charts import Chart, Figure, Palette
from mtcore.models import TrainedModel
from mtcore.nmt.progress import RunProgress

_REDRAW_SECONDS = 10  # Drawing takes time from the training that runs on the same cores.
_SIZE = (5.2, 3.0)


def panel(model: TrainedModel) -> dict[str, Any]:
    progress = RunProgress.load(model.folder)
    version = f"{progress.seconds // _REDRAW_SECONDS:.0f}-{len(progress.validations)}"
    shown = {"charts": charts_of(progress), "samples": _samples(model, progress)}
    return {"model": model, "run": progress, "version": version} | shown


def _samples(model: TrainedModel, progress: RunProgress) -> list[tuple[str, ...]]:
    """Each with its two languages. The second half of an unsupervised run's go the other way."""
    count = len(progress.samples)
    if count and model.folder.read()["settings"]["method"] == "unsupervised":
        count //= 2
    there, back = model.languages, model.languages[::-1]
    return [(*texts, *(there if n < count else back)) for n, texts in enumerate(progress.samples)]


def charts_of(progress: RunProgress) -> list[Chart]:
    charts = []
    if progress.losses:
        (_, first), (step, last) = progress.losses[0], progress.losses[-1]
        alt = f"The training loss went from {first:.2f} to {last:.2f} in {step:,} steps."
        charts.append(Chart("loss", "Loss", alt, partial(_draw_loss, progress), _SIZE))
    if points := [(v.step, v.bleu) for v in progress.validations if v.bleu is not None]:
        title = "Round-trip BLEU" if progress.round_trip else "Validation BLEU"
        alt = f"{title} went from {points[0][1]:.1f} to {points[-1][1]:.1f}."
        charts.append(Chart("bleu", title, alt, partial(_draw_bleu, points), _SIZE))
    return charts


def _draw_loss(progress: RunProgress, figure: Figure, palette: Palette) -> None:
    axes = _axes(figure, "Cross-entropy per token")
    axes.plot(*zip(*progress.losses, strict=True), label="Training")
    if progress.validations:
        points = [(each.step, each.loss) for each in progress.validations]
        axes.plot(*zip(*points, strict=True), "o--", markersize=4, label="Validation")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.legend()


def _draw_bleu(points: list[tuple[int, float]], figure: Figure, palette: Palette) -> None:
    axes = _axes(figure, "BLEU, greedy")
    axes.plot(*zip(*points, strict=True), "o--", markersize=4, color=palette.series[1])
    axes.set(xlim=(0, 1.05 * points[-1][0]), ylim=(0, 1.08 * max(1, *(y for _, y in points))))


def _axes(figure: Figure, label: str) -> Any:
    axes = figure.subplots()
    axes.set(xlabel="Step", ylabel=label)
    axes.grid(axis="y")
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return axes
