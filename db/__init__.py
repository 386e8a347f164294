"""The schema: tables in `revisions/`, and the current functions and triggers in `functions/`."""
