"""Rewrites from graph to graph that the back ends share."""
