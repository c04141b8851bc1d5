"""The commands of /guess and /tour."""
