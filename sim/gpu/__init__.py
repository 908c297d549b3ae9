"""Xe graphics: hardware, kernel costs, the launch queue and kernel builds."""
