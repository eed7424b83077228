"""Reading and checking a study’s recipe. No Django and no torch."""
