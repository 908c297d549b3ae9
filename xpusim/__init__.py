"""Predict how a model fares on Intel NPUs and GPUs, per driver version."""
