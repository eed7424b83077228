"""Reading glossaries, and keeping a test set's."""
