"""Two translations without their source, each scored for fluency."""

from campaigns.locale import gettext_noop as _
from campaigns.protocols.base import SideBySide
from campaigns.protocols.screen_settings import Scale


class SideBySideFluency(SideBySide):
    key = "sxs-fluency"
    name = "Side-by-side fluency"
    summary = "Two translations without the source, scored for how natural they read."
    order = 30
    question = _("How natural does each text read?")
    instructions = _(
        "Read both texts. Score how grammatical and natural each one is, whatever it says. Give "
        "the better one the higher score, and equal scores if neither is better.\n\n"
        "Their order changes from item to item. If they are identical, you see only one."
    )
    scale = Scale(0, 6, {0: _("Unreadable"), 2: _("Clumsy"), 4: _("Good"), 6: _("Flawless")})
    against = ("nothing",)


PROTOCOL = SideBySideFluency()
