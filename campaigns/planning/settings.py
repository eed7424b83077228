"""Everything that a researcher chooses about a campaign, each declared once.

A new setting is one entry. In `Draft` it also needs a column of its name on `Campaign`. In
`ScreenSettings` or a protocol's `Options` it needs none. docs/researcher/campaign-settings.md
has the table that follows from this.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from campaigns.locale import LANGUAGES
from campaigns.models import Campaign, Goal
from campaigns.models.campaigns import ANCHOR_SHARE, LONGEST_STRETCH, PLANTED_SHARE, SHORT_STRETCH
from campaigns.planning.controls import MOST_CONTROLS
from campaigns.planning.selections import write_numbers
from campaigns.planning.shares import MOST_RATERS
from campaigns.protocols.base import Protocol
from campaigns.protocols.declaring import LARGEST, declared, read_settings, setting
from campaigns.protocols.screen_settings import Scale, ScreenSettings
from evalsite.common.errors import InputError
from mtcore.models import TestSet

_what = partial(setting, card="what")
_who = partial(setting, card="who")
_share = partial(_who, 0, is_share=True)
_required = partial(setting, None, is_required=True)
_LANGUAGES = {"": "That of the rater's browser", **LANGUAGES}
_DEALINGS = {
    "shares": "Shares: each rater has a fixed amount",
    "pool": "Pool: quick raters do more",
}


@dataclass(frozen=True)
class GoalSettings:
    kind: str = _required(
        "Goal",
        "A goal sends raters where its answer is still open, and its intervals hold however "
        "often you check the results.",
        choices=dict(Goal.Kind.choices),
        rows=3,
    )
    budget: int | None = setting(
        None,
        "Budget (ratings)",
        "A rating is one answer to a screen. Controls come on top.",
        1,
        LARGEST,
    )
    hours: float | None = setting(
        None,
        "Budget (hours)",
        "In place of ratings: all raters’ active time, controls included.",
        0.01,
        1_000_000,
    )
    stops: bool = setting(True, "Stop once the question is decided", "")


@dataclass(frozen=True)
class PracticeSettings:
    source: str = setting("", "", "Or the reference, where raters compare with that.", 0, 20_000)
    texts: list[str] = setting([], "", "The translations on its screen.", 1, 20_000)
    expected: dict[str, Any] | None = _required("", "The answer, as a rater would send it.")
    explanation: str = _required("", "Shown once the rater has answered.", 1, 5000)


@dataclass(frozen=True)
class Draft:
    testset: TestSet
    protocol: Protocol
    settings: ScreenSettings

    name: str = _required("Name", "Raters never see it.", 1, 120, card="what")
    outputs: list[int] = _required(
        "Systems", "The outputs to rate, at most 100. A reference can be one.", card="what"
    )
    segments: int | None = _what(None, "Sample size", "Segments. If empty, all.", 1, LARGEST)
    seed: int = _what(1, "Seed", "The same seed draws the same sample.", 0, LARGEST)
    selection: list[int] | None = _what(
        None,
        "Only these segments",
        "Their numbers, such as 1-50, 73. They are used whatever their original language.",
        write=write_numbers,
    )
    only_original: bool = _what(
        True,
        "Only segments originally written in the source language",
        "Sources that are themselves translations are easier, and flatter systems.",
        needs="origlang",
    )
    balance_domains: bool = _what(
        False,
        "Balance the sample by domain",
        "Equally many segments from each domain, as far as it has them.",
        needs="domain",
    )
    by_document: bool = _what(
        False, "Rate whole documents", "Each is shown in order on one page.", needs="document"
    )
    stretch: int | None = _what(
        None,
        "Maximum segments per page",
        f"Longer documents are cut into even stretches. If empty, {SHORT_STRETCH} with shares "
        f"and {LONGEST_STRETCH} in a pool.",
        1,
        LONGEST_STRETCH,
        needs="document",
    )
    scores_document: bool = _what(
        False, "Also score each document as a whole", "", needs="document", trait="gives_scores"
    )

    skip_identical: bool = _what(
        False,
        "Skip segments on which all systems have the same text",
        "They count as ties. The goal “Is B better than A?” always skips them.",
        trait="gives_scores",
    )
    reuse: list[int] = _what(
        [],
        "Reuse the ratings of",
        "Earlier campaigns. What they rated, with the same source and translation, is not rated "
        "again.",
        trait="gives_scores",
    )
    anchor_share: float = _what(
        ANCHOR_SHARE,
        "Old texts rated again (%)",
        "As a share of the new ones, where ratings are reused or a system is added. They show "
        "whether raters have grown harsher, and more of them find smaller differences.",
        0.05,
        1,
        is_share=True,
        trait="gives_scores",
    )
    people: list[int] = _who(
        [], "The project’s raters", "Their ids. They find the campaign under their personal link."
    )
    raters: list[str] = _who(
        [], "Raters", "Names. Each gets a link to this campaign alone.", rows=4, write="\n".join
    )
    dealing: str = _who(
        "pool",
        "Dealing",
        "Shares suit raters who are booked for an agreed amount. A goal needs the pool.",
        choices=_DEALINGS,
        rows=2,
    )
    crowd_size: int = _who(
        0, "Crowd workers", "The number who can join through the crowd link.", 0, MOST_RATERS
    )
    crowd_code: str = _who("", "Completion code", "If empty, each person gets their own.", 0, 64)
    raters_per_item: int = _who(
        1, "Raters per screen", "How many different people rate it.", 1, 1000
    )
    double_share: float = _share(
        "Segments rated twice (%)", "With one rater per screen, measures agreement cheaply.", 0, 1
    )
    cap: int | None = _who(
        None, "Maximum screens per rater", "If empty, there is no limit.", 1, LARGEST
    )
    controls: float = _share(
        "Controls (%)",
        "Hidden checks on each rater, as a share of their screens. A fifth suits a crowd.",
        0,
        MOST_CONTROLS,
        trait="gives_scores",
    )
    prefill: str = setting(
        "",
        "Pre-filled spans",
        "Raters check and correct errors that are marked already: those of the LLM judge, or those "
        "of an earlier campaign, which makes this one a review.",
        0,
        18,
        trait="marks_errors",
    )
    planted: float = setting(
        PLANTED_SHARE,
        "Planted false spans (%)",
        "With pre-filled spans, the share of translations that get a false one. It shows who "
        "accepts everything, and never counts against a system.",
        0,
        0.5,
        is_share=True,
        trait="marks_errors",
    )
    language: str = setting("", "Interface language", "Of the rater's page.", choices=_LANGUAGES)
    goal: GoalSettings | None = setting(
        None, "Goal", "A question and a budget, in place of a fixed plan.", trait="gives_one_score"
    )
    tutorial: list[PracticeSettings] = setting([], "", "Practice items that come before the work.")
    tutorial_required: bool = setting(False, "", "Raters must give the expected answers.")


_SCREEN = declared(ScreenSettings)
SETTINGS = declared(Draft) | {"scale": _SCREEN["scale"], **declared(Scale)} | _SCREEN
"""In the order of the form and the manual."""
GOAL = declared(GoalSettings)
COLUMNS = {name: name for name in declared(Draft) if name in vars(Campaign())}
"""The column of each setting that is stored on the campaign's own row."""
COLUMNS["segments"] = "sample_size"


def read_draft(testset: TestSet, protocol: Protocol, given: Mapping[str, Any]) -> Draft:
    """From the values of the form, the API or a recipe. What is left out keeps its default."""
    screen = read_settings(ScreenSettings, given)
    labels = read_settings(Scale, given)
    if ("scale" in screen or labels) and not protocol.has_scale:
        raise InputError(f"{protocol.name} has no scale.", "labels" if labels else "scale")
    screen["scale"] = replace(screen.get("scale", protocol.scale), **labels)
    screen["options"] = protocol.read_options(screen.get("options", {}))
    settings = replace(protocol.default_settings(), **screen)
    return Draft(testset, protocol, settings, **read_settings(Draft, given))


def default_values(protocol: Protocol) -> dict[str, Any]:
    defaults = {name: each.default for name, each in SETTINGS.items()}
    return defaults | _screen_values(protocol.default_settings())


def stored_values(campaign: Campaign) -> dict[str, Any]:
    """The values of the settings that the form has."""
    raters = campaign.participants.filter(revoked=False)
    return {
        **{name: getattr(campaign, column) for name, column in COLUMNS.items()},
        **_screen_values(campaign.settings),
        "outputs": list(campaign.entries.values_list("output", flat=True)),
        "reuse": campaign.origin_ids(),
        "raters": list(raters.filter(person=None).values_list("name", flat=True)),
        "people": list(raters.filter(person__retired=False).values_list("person", flat=True)),
        "selection": campaign.selection.numbers if hasattr(campaign, "selection") else None,
        "goal": Goal.objects.filter(campaign=campaign).values(*GOAL).first(),
    }


def _screen_values(settings: ScreenSettings) -> dict[str, Any]:
    return vars(settings) | {"labels": settings.scale.labels}
