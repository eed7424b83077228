"""Pages and routes that show, cancel and retry jobs."""
