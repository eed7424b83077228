"""Metrics of how a translation is written. A metric's module defines `METRIC`."""
