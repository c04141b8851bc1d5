"""Replies about homework."""
