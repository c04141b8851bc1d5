"""The replies and charts of the /lab commands."""
