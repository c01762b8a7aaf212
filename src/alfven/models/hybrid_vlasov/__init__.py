"""Kinetic ions in six dimensions with massless fluid electrons; see docs/hybrid-vlasov.md."""
