"""Transfers, and the group commit that executes every payment between cards."""
