"""The audit log of staff changes, excusals and grade overrides."""
