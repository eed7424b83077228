"""unbabel-comet needs older libraries than Evalsite, so it has its own environment and process."""
