"""Delivers live events to each user's sockets."""
