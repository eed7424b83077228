"""Running metrics as jobs or on plain files, and keeping computed and imported scores."""
