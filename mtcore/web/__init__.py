"""Pages and API routes, with a folder for each subject. Its `urls` defines `PAGES` and `API`."""
