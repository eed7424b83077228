"""Ratings written out in a test, and ways to analyse them."""

import io
import json
from dataclasses import replace

from django.core.management import call_command

from campaigns.protocols import protocols
from campaigns.ratings.table import Rating
from campaigns.results import pipeline
from campaigns.results.frame import read_frame
from campaigns.results.rating_set import Design, RatingSet


def analyze_files(*paths, protocol="da", **options):
    """What `evalsite analyze --json` prints."""
    out = io.StringIO()
    call_command("analyze", *map(str, paths), protocol=protocol, json=True, stdout=out, **options)
    return json.loads(out.getvalue())


def rating_set_from(ratings, protocol="da", scale=None, **design):
    found = protocols()[protocol]
    settings = replace(found.default_settings(), scale=scale or found.scale)
    return RatingSet(read_frame(ratings), found, settings, Design(**design))


def results_from(ratings, protocol="da", split="", **design):
    return pipeline.analyze(rating_set_from(ratings, protocol, **design), split)


def scores(rater, system, values, start=1, **fields):
    """One rater's scores for a system's segments in turn."""
    return [Rating(rater, n, system, value, **fields) for n, value in enumerate(values, start)]


def by_name(rows):
    return {row["name"]: row for row in rows}


def part(results, key):
    return next(p for section in results.sections for p in section.parts if p.key == key)
