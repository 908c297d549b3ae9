"""Verdicts: whether a target compiles a model, and what it prints when it does not."""
