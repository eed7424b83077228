"""What the draft's page showed, so that its Launch button launches nothing else."""

from django.db.models import Max

from campaigns.models import Campaign, Memory
from campaigns.planning.settings import SETTINGS, stored_values
from evalsite.common.stale_forms import changed_since, fingerprint
from mtcore.testsets.media.storing import uses_in

_OTHERS = {
    "options": "The protocol’s options",
    "tutorial": "Tutorial",
    "tutorial_required": "Tutorial",
    "memory": "Translation memory",
    "references": "The test set’s references",
    "media": "The test set’s media files",
    "notes": "Whether raters see the notes",
}


def plan_fingerprint(draft: Campaign) -> str:
    return fingerprint(_plan(draft))


def changes_since(seen: str, draft: Campaign) -> list[str]:
    """Their labels."""
    changed = changed_since(seen, _plan(draft))
    return list(dict.fromkeys(_OTHERS.get(name) or SETTINGS[name].label for name in changed))


def _plan(draft: Campaign) -> dict[str, object]:
    values = stored_values(draft)
    del values["name"]  # It is no part of the plan.
    references = draft.rated_testset.outputs.filter(is_reference=True)
    return values | {
        "scale": str(values["scale"]),
        "outputs": sorted(values["outputs"]),
        "tutorial": list(draft.tutorial.values_list("source", "texts", "expected", "explanation")),
        "memory": list(Memory.objects.filter(campaign=draft).values_list("pk", "name", "size")),
        "references": list(references.values_list("pk", flat=True)),
        "media": uses_in(draft.rated_testset).aggregate(latest=Max("file"))["latest"],
        "notes": bool(draft.rated_testset.notes_shown_since),
    }
