"""Relays outbox rows to the media server."""
