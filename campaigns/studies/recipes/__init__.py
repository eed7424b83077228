"""Reading and checking a study’s recipe."""
