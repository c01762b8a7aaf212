"""The keys of a case, with their defaults and descriptions."""
