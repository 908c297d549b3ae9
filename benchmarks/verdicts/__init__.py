"""Generated graphs and the real compiler's verdicts on them."""
