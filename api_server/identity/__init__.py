"""Users, their credentials and profiles, and staff."""
