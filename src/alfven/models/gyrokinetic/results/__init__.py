"""Diagnostics, snapshots, analysis and figures."""
