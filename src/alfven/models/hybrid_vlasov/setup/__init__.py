"""From a case to the geometry, grids and initial state of a run."""
