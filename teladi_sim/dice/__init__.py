"""Dice: notation, exact distributions and fast rolling. Knows no game."""
