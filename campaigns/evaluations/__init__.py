"""The same systems on several test sets: uploading, comparing, and having them rated."""
