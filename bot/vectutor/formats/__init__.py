"""Parsers for users' text, dates and spreadsheets, and atomic file replacement."""
