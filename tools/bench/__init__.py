"""Benchmarks that send HTTP requests to a complete running stack."""
