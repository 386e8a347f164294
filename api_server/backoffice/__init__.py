"""The back office: pages for staff, served by a separate process on its own listener."""
