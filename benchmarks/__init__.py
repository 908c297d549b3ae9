"""Accuracy and speed, measured against Intel's compiler and published silicon figures."""
