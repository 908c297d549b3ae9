"""Scenario files: models, targets, a workload, and what is expected of them."""
