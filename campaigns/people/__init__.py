"""A project's raters, who work on many campaigns through one personal link."""
