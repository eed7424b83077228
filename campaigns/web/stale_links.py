"""An older page must not replace a link that a colleague has sent out, or revoked, since."""

from campaigns.models import Participant, Person
from evalsite.common.errors import InputError
from evalsite.common.stale_forms import changed_since, fingerprint


def link_fingerprint(holder: Participant | Person) -> str:
    return fingerprint(_link_of(holder))


def check_link_unchanged(holder: Participant | Person, seen: str) -> None:
    if changed_since(seen, _link_of(holder)):
        change = "revoked" if holder.revoked else "replaced"
        raise InputError(f"The link of {holder} was {change} meanwhile, so nothing was changed.")


def _link_of(holder: Participant | Person) -> dict[str, object]:
    return {"token": holder.token, "revoked": holder.revoked}
