"""Requests: one user asks another for money."""
