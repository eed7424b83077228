"""Translating and scoring with a network that was trained here."""
