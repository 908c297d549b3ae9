"""Results as pages, Markdown, CSV and JUnit."""
