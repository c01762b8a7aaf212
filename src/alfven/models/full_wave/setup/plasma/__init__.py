"""The plasma that the waves cross, and its linear response."""
