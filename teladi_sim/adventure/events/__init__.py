"""The kinds of event. Each file has the keys of one kind, and what it does to a run."""
