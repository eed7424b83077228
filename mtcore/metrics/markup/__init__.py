"""Placeholders, tags and addresses: what a translation has to carry over from its source."""
