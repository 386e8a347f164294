"""The bank rail: transfers to and from the operator's own accounts, by statement and batch."""
