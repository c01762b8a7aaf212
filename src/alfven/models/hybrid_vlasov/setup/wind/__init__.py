"""What the inflow faces let in: tables of the wind, from their files to the run's clock."""
