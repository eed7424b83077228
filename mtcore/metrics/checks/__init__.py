"""Checks, which a segment passes or fails."""
