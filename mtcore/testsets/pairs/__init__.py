"""Reads the files of several language pairs at once."""
