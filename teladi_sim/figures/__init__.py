"""Chart in, Figure out. Knows no game."""
