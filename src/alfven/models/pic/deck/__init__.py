"""Reads an iPIC3D input file as a particle-in-cell case."""

from alfven.models.pic.deck.translate import read_deck

__all__ = ["read_deck"]
