"""Corpora, and the models that are trained on them or brought from elsewhere."""
