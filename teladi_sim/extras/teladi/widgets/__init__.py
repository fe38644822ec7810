"""Panels that notebooks import from `teladi_sim.widgets`."""
