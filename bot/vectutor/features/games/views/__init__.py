"""The replies of /guess and /tour."""
