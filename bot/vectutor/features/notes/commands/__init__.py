"""The commands of the notes feature."""
