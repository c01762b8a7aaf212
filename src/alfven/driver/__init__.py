"""The run loop, and all else that is the same whichever model runs."""
