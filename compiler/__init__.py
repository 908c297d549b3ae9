"""From a model file to a verdict and a program for a device."""
