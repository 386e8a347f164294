"""Refunds: the recipient of a payment returns some or all of it."""
