"""The field line of each kind of equilibrium."""
