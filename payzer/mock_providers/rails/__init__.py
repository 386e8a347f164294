"""Shared by the mock rails: simulated outcomes, a document store and a scheduler."""
