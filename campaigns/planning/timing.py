"""Guesses at how long rating takes, from the length of the texts."""

from campaigns.protocols.base import Protocol

SECONDS_TO_DECIDE = 4


def seconds_for(protocol: Protocol, texts: list[str]) -> float:
    """For a screen with these texts."""
    return SECONDS_TO_DECIDE + seconds_to_read(protocol, texts)


def seconds_to_read(protocol: Protocol, texts: list[str]) -> float:
    # Bytes stand in for words in scripts without spaces.
    words = sum(max(len(text.split()), len(text.encode()) / 8) for text in texts)
    return words * protocol.seconds_per_word
