"""Operator conformance: four kinds of test on many small graphs, for any target."""
