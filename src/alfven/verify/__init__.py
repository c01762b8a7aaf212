"""Runs the cases with known answers, and compares."""

from alfven.verify.compare import Row, table
from alfven.verify.expected import known_cases, select
from alfven.verify.runner import Verifier, verify_case

__all__ = ["Row", "Verifier", "known_cases", "select", "table", "verify_case"]
