"""Checks that no case file can express. Each function returns results for expected.toml."""
