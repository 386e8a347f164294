"""SMS, pictures and live events. It has no database access and cannot sign access tokens."""
