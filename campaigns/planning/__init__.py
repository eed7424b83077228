"""From a draft to the items and seats of a launched campaign."""
