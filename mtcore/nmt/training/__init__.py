"""The training loop, with what comes before it and how it is validated."""
