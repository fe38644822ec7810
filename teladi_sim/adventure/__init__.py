"""Adventures and campaigns: their files, their events, and the stepper that plays them."""
