"""The Level Zero style driver. Its public names are in `xpusim.runtime.ze`."""
