"""Reads a Vlasiator .cfg file as a hybrid-Vlasov case."""

from alfven.models.hybrid_vlasov.deck.translate import read_deck

__all__ = ["read_deck"]
