"""Database access, the outbox, the scheduler and settings."""
