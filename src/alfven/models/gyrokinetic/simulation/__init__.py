"""Linear and nonlinear runs, as the driver sees them."""
