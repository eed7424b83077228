"""Pages and routes for corpora, added from files or derived from others."""
