"""Linear modes as eigenvalues, on grids that refine themselves."""
