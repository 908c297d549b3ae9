"""The NPU back end: from a graph to a program of DPU, SHAVE and DMA tasks."""
