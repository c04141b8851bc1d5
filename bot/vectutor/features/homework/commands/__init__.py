"""The /homework commands."""
