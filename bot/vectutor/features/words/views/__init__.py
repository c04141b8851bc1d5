"""The replies and charts of the word commands."""
