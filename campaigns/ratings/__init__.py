"""The ratings table, and the ways into and out of it."""
