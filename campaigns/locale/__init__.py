"""The languages of the rater's page. Django reads their catalogues from this folder."""

LANGUAGES = {"en": "English", "de": "Deutsch"}


def gettext_noop(text: str) -> str:
    """Marks a text for `makemessages`. Django's own needs settings, which readers of files lack."""
    return text
