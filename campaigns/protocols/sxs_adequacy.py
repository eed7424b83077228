"""Two translations beside their source, each scored for adequacy."""

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import SideBySide
from campaigns.protocols.screen_settings import Scale


class SideBySideAdequacy(SideBySide):
    key = "sxs-adequacy"
    name = "Side-by-side adequacy"
    summary = "Two translations beside the source. Finds small differences with fewer ratings."
    order = 20
    question = _("How well does each translation express the meaning?")
    instructions = _(
        "Read the original or the reference, then both translations. Score how much of the "
        "meaning each one keeps. Give the better one the higher score, and equal scores if "
        "neither is better.\n\n"
        "Their order changes from item to item. If they are identical, you see only one."
    )
    earlier_instructions = (
        _(
            "Read the upper text, then both translations. Score how much of the meaning each "
            "one keeps. Give the better one the higher score, and equal scores if neither is "
            "better.\n\n"
            "Their order changes from item to item. If they are identical, you see only one."
        ),
    )
    scale = Scale(
        0, 6, {0: _("Nonsense"), 2: _("Some meaning"), 4: _("Most meaning"), 6: _("Perfect")}
    )
    rates_adequacy = True


PROTOCOL = SideBySideAdequacy()
