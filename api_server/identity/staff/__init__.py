"""Staff members, their credentials, proposals and audit log."""
