"""Computes what a compiled graph gives, in the arithmetic of its device."""
