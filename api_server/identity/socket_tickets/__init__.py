"""Tickets for the media server's live events."""
