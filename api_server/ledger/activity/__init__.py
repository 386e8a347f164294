"""A user's transactions."""
