"""What the campaign form starts with, where that depends on the test set or on other fields.

The API and recipes have fixed defaults instead, which are those of the settings.
"""

import math
from collections.abc import Mapping
from typing import Any

from campaigns.models import Campaign
from campaigns.planning.copying import free_name
from campaigns.planning.settings import default_values, stored_values
from campaigns.protocols.base import Protocol
from campaigns.protocols.screen_settings import Scale
from mtcore.models import TestSet

_SEGMENTS_RATED_TWICE = 10  # With one system, that is the least that Cohen's kappa is shown for.
_LEAST_PERCENT, _MOST_PERCENT = 10, 50


def starting_values(testset: TestSet, protocol: Protocol) -> dict[str, Any]:
    values = default_values(protocol) | {
        "name": free_name(testset.project, f"{testset.name[:80]}: {protocol.name}"),
        "outputs": list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True)),
    }
    # The form opens without raters, and shows what a team of them would get.
    return values | suggested(testset, protocol, values | {"crowd_size": 2})


def carried_over(source: Campaign, testset: TestSet, values: dict[str, Any]) -> dict[str, Any]:
    """For a copy's values: what was a suggestion in the original is suggested anew."""
    stored = stored_values(source)
    old = suggested(source.rated_testset, source.protocol, stored)
    new = suggested(testset, source.protocol, values)
    return values | {name: new[name] for name in old if stored[name] == old[name]}


def suggested(testset: TestSet, protocol: Protocol, values: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that follow the others for as long as the researcher leaves them alone."""
    dealing = Campaign.Dealing.POOL if values.get("goal") else Campaign.Dealing.SHARES
    return {"dealing": dealing.value, "double_share": _share_rated_twice(testset, protocol, values)}


def _share_rated_twice(testset: TestSet, protocol: Protocol, values: Mapping[str, Any]) -> float:
    raters = sum(1 for name in values.get("raters", ()) if name.strip())
    raters += len(values["people"]) + (values.get("crowd_size") or 0)
    if raters < 2 or (values["raters_per_item"] or 1) > 1 or not protocol.gives_scores:
        return 0
    if values.get("goal"):  # How many segments it will rate is not known.
        return _LEAST_PERCENT / 100
    segments = values["segments"] or len(values.get("selection") or ()) or testset.size
    percent = math.ceil(100 * _SEGMENTS_RATED_TWICE / segments)
    return min(max(percent, _LEAST_PERCENT), _MOST_PERCENT) / 100


def labels_for(scale: Scale, labels: dict[int, str], protocol: Protocol) -> dict[int, str]:
    """The protocol's own labels move to the scale, from wherever they are. Other labels stay."""
    if labels and labels == _moved(protocol.scale, min(labels), max(labels)):
        return _moved(protocol.scale, scale.low, scale.high)
    return labels


def _moved(usual: Scale, low: int, high: int) -> dict[int, str]:
    """On a short scale two labels can meet. Then the one nearer to an end stays."""
    middle = (usual.low + usual.high) / 2
    moved = {}
    for point in sorted(usual.labels, key=lambda point: abs(point - middle)):
        moved[low + round((point - usual.low) / usual.span * (high - low))] = usual.labels[point]
    return dict(sorted(moved.items()))
