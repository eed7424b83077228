"""Which media files a rater may fetch."""

from campaigns.models import Assignment, Participant, Passage
from mtcore.models import MediaFile


def held_file(rater: Participant, pk: int) -> MediaFile | None:
    """The file, if an item that the rater holds or has answered shows it."""
    if not (file := MediaFile.objects.filter(pk=pk, project=rater.campaign.project_id).first()):
        return None
    passages = Passage.objects.filter(
        campaign=rater.campaign_id, segment__in=file.uses.values("segment")
    )
    held = Assignment.objects.filter(participant=rater, item__passage__in=passages)
    # The passage decides: a fluency screen has the segment, but not its file.
    for shown in held.values_list("item__passage__shown", flat=True).iterator(chunk_size=20):
        if any(each["file"] == pk for each in shown.get("media", ())):
            return file
    return None
