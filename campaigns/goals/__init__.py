"""Spends a budget of ratings where a campaign's question is still open.

Throughout, `scores` is an array of segments by systems, in the order that the segments were
rated. Higher is better, and NaN is unrated. One row comes from the same raters, so that their
harshness cancels in any difference within it. Where documents are dealt, the rows of a page were
chosen together.
"""
