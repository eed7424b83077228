"""Simulated raters on a sample, and simulated metrics on everything, for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from campaigns.protocols import protocols
from campaigns.results.estimates.assisted import assisted_model
from campaigns.results.estimates.modelled import model_of, verdicts_of
from campaigns.results.segment_scores import SegmentScores
from campaigns.results.stats import control_variates
from mtcore.files.input_file import InputFile
from mtcore.files.score_lines import scores_by_system


@dataclass(frozen=True)
class Study:
    """Two systems that are equal but for `lead`. Metrics give the first 10 points for nothing."""

    documents: tuple[int, ...] = (10,) * 40
    rated: int = 60  # Segments, or with `by_document` documents.
    by_document: bool = False
    lead: float = 0
    luck: float = 0
    metric_noise: float = 7  # An output's own quality varies by 10, and a rating by 5 more.
    metric_luck: float = 0  # The metrics' own liking for a system on a document.
    is_useless: bool = False
    metrics: int = 1
    missing: float = 0  # The share of the first system's metric scores, its worst.


def simulate(random, study):
    """The ratings, the metrics' scores, and the systems' difference on the whole test set."""
    documents = np.repeat(np.arange(len(study.documents)), study.documents)
    size, cells = len(documents), (len(study.documents), 2)
    luck = random.normal(0, study.luck, cells)[documents] + [study.lead, 0]
    quality = luck + random.normal(0, 10, (size, 2)) + random.normal(50, 8, (size, 1))
    scores = {}
    for metric in range(study.metrics):
        liking = random.normal(0, study.metric_luck, cells)[documents] + [10, 0]
        own = quality * (not study.is_useless) + liking
        own += random.normal(0, study.metric_noise, (size, 2))
        own[np.argsort(quality[:, 0])[: round(study.missing * size)], 0] = np.nan
        scores[f"metric {metric}"] = {"a": own[:, 0], "b": own[:, 1]}
    drawn = random.choice(len(study.documents) if study.by_document else size, study.rated, False)
    rated = np.flatnonzero(np.isin(documents, drawn)) if study.by_document else drawn
    segment = np.repeat(rated, 2)
    harshness = random.normal(0, 8, 3)[segment % 3]
    ratings = pd.DataFrame(
        {
            "rater": segment % 3,
            "segment": segment,
            "system": ["a", "b"] * len(rated),
            "document": documents[segment].astype(str),
            "score": quality[rated].ravel() + harshness + random.normal(0, 5, len(segment)),
            "kind": "system",
            "item": "",
            "position": np.nan,
            "rating_round": 1,
        }
    )
    known = SegmentScores(list(range(size)), documents.astype(str).tolist(), scores)
    return ratings, known, luck[:, 0].mean() - luck[:, 1].mean()


def outcomes(study, runs, seed=0, alone=False):
    """The shares of campaigns that confirm a difference, and that miss this test set's."""
    random, protocol, found = np.random.default_rng(seed), protocols()["da"], []
    for _ in range(runs):
        ratings, scores, truth = simulate(random, study)
        if alone:
            model = model_of(ratings, protocol, ["a", "b"], by_screen=False)
        else:
            model = assisted_model(ratings, protocol, ["a", "b"], scores).model
        (verdict,) = verdicts_of(model)
        low, high = verdict.test_set_low, verdict.test_set_high
        found.append((verdict.confirmed, low is not None and not low <= truth <= high))
    return np.mean(found, axis=0)


EQUAL_SYSTEMS = {
    "A good metric": Study(),
    "A nearly perfect metric, half rated": Study(rated=200, metric_noise=1, luck=4),
    "One long document": Study((240, *[10] * 16), luck=4),
    "Few whole documents": Study(rated=6, by_document=True, luck=4),
    "A metric with favourite documents": Study(luck=3, metric_luck=8),
    "16 rated segments, six metrics": Study(rated=16, metrics=6),
    "No scores for one system’s worst 15%": Study(missing=0.15),
    "Ten useless metrics": Study(is_useless=True, metrics=10),
}


def wmt23(folder):
    """MQM scores, metric scores and documents of the segments and systems that have them all."""

    def read(path):
        by_system = scores_by_system(InputFile.open(str(path)))
        return pd.DataFrame(
            {s: [v for _, v in lines] for s, lines in by_system.items()}, dtype=float
        )

    metrics = {path.name: read(path) for path in sorted((folder / "metrics").iterdir())}
    human = read(folder / "he-en.mqm.seg.score").drop(columns="refA").dropna()
    metrics = {name: own.loc[human.index, human.columns] for name, own in metrics.items()}
    documents = pd.read_csv(folder / "he-en.docs", sep="\t", header=None)[1][human.index]
    return human.to_numpy(), metrics, pd.factorize(documents)[0]


def error_saved(human, metrics, documents, share, runs):
    """Of the squared error of the systems' means, and of their distances from the average system.

    The truth is the mean of all segments, of which the estimate sees only the drawn ones' scores.
    """
    random, stacked, errors = np.random.default_rng(0), np.stack(list(metrics), axis=2), []
    for _ in range(runs):
        sample = np.full(human.shape, np.nan)
        drawn = random.choice(len(human), round(share * len(human)), replace=False)
        sample[drawn] = human[drawn]
        corrected = sample - control_variates.corrections(sample, stacked, documents).held_out
        errors.append(np.nanmean([sample, corrected], axis=1) - human.mean(axis=0))
    of_means, of_gaps = np.mean(np.square(errors), axis=(0, 2)), np.var(errors, axis=2).mean(axis=0)
    return 1 - of_means[1] / of_means[0], 1 - of_gaps[1] / of_gaps[0]
