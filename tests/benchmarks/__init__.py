"""`make bench`: each module's `run()` yields `Timing`s. Nothing here is a test."""
