"""Commands that manage question packs."""
