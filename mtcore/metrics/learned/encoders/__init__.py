"""Running a pretrained encoder. Only `files` and `layers` can be imported without torch."""
