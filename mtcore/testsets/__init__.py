"""Reading, saving and downloading test sets and their outputs."""
