"""Tells a client the outcome of an idempotency key whose response was lost."""
