"""The Level Zero style driver API, the plugin layer on it, and execution."""
