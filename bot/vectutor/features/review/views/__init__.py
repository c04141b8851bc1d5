"""The replies and charts of the review commands."""
