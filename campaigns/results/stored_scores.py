"""Reads the metric scores of a campaign's segments from the database."""

import numpy as np

from campaigns.models import Campaign
from campaigns.ratings.readers.segment_scores import is_name_of_human_scores
from campaigns.results.segment_scores import SegmentScores
from evalsite.common.languages import base_language
from mtcore.models import MetricResult, Segment
from mtcore.scoring.measurements import load_measurement, metrics_of


def stored_segment_scores(campaign: Campaign) -> SegmentScores | None:
    """Of the metrics of quality, on the segments that the campaign could have drawn."""
    outputs = {output.pk: output for output in campaign.outputs()}
    results = MetricResult.objects.filter(output__in=outputs)
    metrics = {
        key: metric
        for key, metric in metrics_of(results.defer("statistics")).items()
        if not (metric.is_style or metric.is_check or metric.pooled or is_name_of_human_scores(key))
    }
    if not metrics:
        return None
    segments = _eligible(campaign)
    rows = np.array([segment.number - 1 for segment in segments], int)
    scores: dict[str, dict[str, np.ndarray]] = {metric.name: {} for metric in metrics.values()}
    for result in results.filter(metric__in=metrics).iterator(chunk_size=20):
        metric, output = metrics[result.metric], outputs[result.output_id]
        measured = load_measurement(result, metric, output)
        scores[metric.name][str(output)] = measured.segment_scores()[rows]
    return SegmentScores([s.number for s in segments], [s.document for s in segments], scores)


def _eligible(campaign: Campaign) -> list[Segment]:
    testset = campaign.rated_testset
    segments = [segment for segment in testset.segments.all() if segment.source.strip()]
    if campaign.is_imported:
        return segments
    if campaign.only_original:
        original = (base_language(testset.source_lang), "")
        segments = [s for s in segments if base_language(s.origlang) in original]
    launched = campaign.entries.filter(first_batch=0).values("output")
    for output in testset.outputs.filter(pk__in=launched, coverage__lt=testset.size):
        segments = [s for s in segments if output.texts[s.number - 1] is not None]
    return segments
