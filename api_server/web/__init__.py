"""Routing, authentication, request fields, pagination and the HTTP server."""
