"""What can be said of a case before it runs: its limits, and warnings."""
