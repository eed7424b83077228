"""Direct assessment (Graham et al. 2013): one translation at a time, on a continuous scale."""

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import Protocol
from campaigns.protocols.screen_settings import Scale


class DirectAssessment(Protocol):
    key = "da"
    name = "Direct assessment"
    summary = "One translation at a time, scored for how well it keeps the meaning."
    order = 10
    question = _("How well does the translation express the meaning?")
    instructions = _(
        "Read the original or the reference, then the translation. Score how much of the "
        "meaning the translation keeps. Wrong, missing or added information counts most; "
        "awkward wording counts only where it obscures the meaning.\n\n"
        "You may see several translations of one sentence in a row. Judge each on its own."
    )
    earlier_instructions = (
        _(
            "Read the upper text, then the translation. Score how much of the meaning the "
            "translation keeps. Wrong, missing or added information counts most; awkward "
            "wording counts only where it obscures the meaning.\n\n"
            "You may see several translations of one sentence in a row. Judge each on its own."
        ),
    )
    scale = Scale(
        0, 100, {0: _("Not at all"), 33: _("In part"), 67: _("Mostly"), 100: _("Perfectly")}
    )
    rates_adequacy = True


PROTOCOL = DirectAssessment()
