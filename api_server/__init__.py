"""The REST API. It owns money, and is the only service that touches PostgreSQL."""
