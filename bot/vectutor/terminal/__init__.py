"""The command line and terminal chat."""
