"""Grad-Shafranov equilibria on a hexagonal flux grid; see docs/equilibrium.md."""
