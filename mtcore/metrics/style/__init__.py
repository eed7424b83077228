"""Metrics of how a translation is written."""
