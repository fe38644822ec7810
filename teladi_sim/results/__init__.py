"""What an analysis returns: a table, its conclusion in words, and the charts that show it."""
