"""Metrics that compare an output's words or characters with the references'."""
