"""Runs Intel's real NPU compiler, and compares its answers with our predictions."""
