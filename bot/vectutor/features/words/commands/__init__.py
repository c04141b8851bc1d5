"""The word commands, and the hidden commands behind their buttons."""
