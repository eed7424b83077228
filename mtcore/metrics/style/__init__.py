"""Measures of how a translation is written. A measure's module defines `METRIC`."""
