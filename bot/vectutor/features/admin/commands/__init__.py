"""Commands for staff and the operator."""
