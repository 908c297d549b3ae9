"""Releases, their behaviours and the evidence for them, as validated data."""
