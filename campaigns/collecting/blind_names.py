"""Campaigns' names for a coordinator, who needs them but must not learn the systems from them."""

import re

from django.db.models import Q

from campaigns.models import Campaign
from mtcore.models import Output, TrainedModel

_WORD = re.compile(r"[^\W\d_]+|\d+")


class BlindNames:
    """Of one project's campaigns."""

    def __init__(self, project_id: int) -> None:
        is_system = Q(is_reference=False) | Q(entries__isnull=False)  # A reference can be rated.
        outputs = Output.objects.filter(is_system, system__project=project_id)
        names = {
            *outputs.values_list("system__name", flat=True).distinct(),
            *TrainedModel.objects.filter(project=project_id).values_list("name", flat=True),
        }
        self._systems = sorted(names, key=len, reverse=True)

    def of(self, campaign: Campaign) -> str:
        if campaign.is_imported:  # Its systems are known only to its ratings.
            return f"Imported ratings {campaign.pk}"
        letters = "".join(_WORD.findall(campaign.name)).lower()
        named = [name for name in self._systems if "".join(_WORD.findall(name)).lower() in letters]
        if not named:
            return campaign.name
        # Only Latin letters continue a word, as in Chinese a name runs on into the text around it.
        pattern = f"(?<![a-z])(?:{'|'.join(map(_spellings, named))})(?![a-z])"
        return re.sub(pattern, "[system]", campaign.name, flags=re.IGNORECASE)


def _spellings(name: str) -> str:
    """A pattern for Claude-3.5 that also finds Claude3.5 and claude_3_5."""
    loose = r"[\W_]*".join(map(re.escape, _WORD.findall(name)))
    return "|".join(filter(None, [re.escape(name), loose]))
