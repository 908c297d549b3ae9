"""Predict how a model fares on Intel NPUs and GPUs, per driver version."""

__version__ = "0.1.0"
