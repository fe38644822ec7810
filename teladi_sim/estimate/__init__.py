"""From rolls to estimates: seeds, chunks, workers, intervals and the cross-check. Knows no game."""
