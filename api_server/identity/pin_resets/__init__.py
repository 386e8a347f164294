"""Resetting a forgotten PIN."""
