"""Listing every state that play can reach, and where each move leads from it."""
