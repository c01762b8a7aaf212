"""Energy-conserving semi-implicit particle-in-cell; see docs/pic.md."""
