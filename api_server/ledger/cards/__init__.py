"""Cards: a user's accounts, each in one currency."""
