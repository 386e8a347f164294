"""The payment rails."""
