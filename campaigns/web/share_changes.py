"""What a researcher is told when their action has changed a rater's share."""

from campaigns.models import Participant
from campaigns.results.wording import count


def on_share(rater: Participant, left_before: int) -> str:
    """A sentence to add to a message, or nothing."""
    rater.refresh_from_db()
    freed = left_before - rater.screens_left
    if freed < 0:
        return f" They get {count(-freed, 'screen')} back, which nobody else had begun."
    return f" That frees {count(freed, 'screen')} for others." if freed > 0 else ""
