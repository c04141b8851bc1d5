"""Readers for question files: spreadsheets, GIFT, Aiken, Moodle XML and Canvas QTI."""
