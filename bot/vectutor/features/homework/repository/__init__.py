"""Storage of assignments and submissions."""
