"""The /review command group."""
