"""Global drift-kinetic turbulence in a screw pinch. See docs/drift-kinetic.md."""
