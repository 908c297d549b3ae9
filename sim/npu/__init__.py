"""The NPU as a machine: its resources, and what work costs on each engine."""
