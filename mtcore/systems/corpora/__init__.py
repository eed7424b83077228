"""Corpora to train on: adding and cleaning them, and deriving synthetic ones."""
