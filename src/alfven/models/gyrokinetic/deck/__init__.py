"""Reads a GKV namelist as a gyrokinetic case."""

from alfven.models.gyrokinetic.deck.translate import read_deck

__all__ = ["read_deck"]
