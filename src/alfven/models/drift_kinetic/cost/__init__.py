"""The memory, operations and messages of a case, found without allocating it."""
