"""Limits on what a user may send and hold, tiers and kill switches."""
