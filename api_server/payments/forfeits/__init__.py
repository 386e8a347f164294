"""Giving up a balance that is too small to convert, to close its card."""
