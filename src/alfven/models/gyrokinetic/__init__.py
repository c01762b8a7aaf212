"""Delta-f flux-tube gyrokinetics. docs/gyrokinetic.md has the equations and units."""
