"""Credits test funds."""
