"""The replies of the admin commands."""
